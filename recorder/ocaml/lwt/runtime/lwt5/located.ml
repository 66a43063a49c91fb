let backtrace_bind locate promise next = Sequencing.bind (Lwt.backtrace_bind locate) promise next
let backtrace_catch locate body handler = Sequencing.catch (Lwt.backtrace_catch locate) body handler
let backtrace_try_bind locate body next handler = Sequencing.try_bind (Lwt.backtrace_try_bind locate) body next handler
let backtrace_finalize locate body cleanup = Sequencing.finalize ~locate (Lwt.backtrace_try_bind locate) body cleanup
