let backtrace_bind file line locate promise next = Sequencing.bind (Lwt.backtrace_bind file line locate) promise next
let backtrace_catch file line locate body handler = Sequencing.catch (Lwt.backtrace_catch file line locate) body handler

let backtrace_try_bind file line locate body next handler =
  Sequencing.try_bind (Lwt.backtrace_try_bind file line locate) body next handler

let backtrace_finalize file line locate body cleanup =
  Sequencing.finalize ~locate (Lwt.backtrace_try_bind file line locate) body cleanup
