(* Each function takes its site first, even if it then has no use for it. Without a timeline, or with a promise that is
   already resolved, it is a tail call to Lwt's own. *)
[@@@alert "-deprecated"]

include Lwt
include Located
module P = Promises

let untraced = Sequencing.untraced
let is_traced = Sequencing.is_traced
let bind promise next = Sequencing.bind Lwt.bind promise next
let catch body handler = Sequencing.catch Lwt.catch body handler
let try_bind body next handler = Sequencing.try_bind Lwt.try_bind body next handler
let finalize body cleanup = Sequencing.finalize ~locate:Fun.id Lwt.try_bind body cleanup

let map convert promise =
  let site = P.take_site () in
  if is_traced promise then P.chained "map" site promise (fun k -> Lwt.map (k.map convert) promise)
  else Lwt.map convert promise

let watch kind promise attach =
  let site = P.take_site () in
  if is_traced promise then P.watched kind site promise attach else attach untraced

let on_success promise action = watch "on_success" promise (fun k -> Lwt.on_success promise (k.map action))
let on_failure promise action = watch "on_failure" promise (fun k -> Lwt.on_failure promise (k.map action))
let on_termination promise action = watch "on_termination" promise (fun k -> Lwt.on_termination promise (k.map action))
let on_any promise action handler = watch "on_any" promise (fun k -> Lwt.on_any promise (k.map action) (k.map handler))

let detached kind body =
  let site = P.take_site () in
  fun () ->
    let promise = body () in
    if is_traced promise then P.watched kind site promise ignore;
    promise

let async body = Lwt.async (detached "async" body)
let dont_wait body handler = Lwt.dont_wait (detached "dont_wait" body) handler
let ignore_result promise = Lwt.ignore_result (detached "ignore_result" (fun () -> promise) ())

let combined kind combine promises =
  let site = P.take_site () in
  if P.is_on () then P.created kind site (List.rev (List.rev_map P.any promises)) (combine promises) else combine promises

let join promises = combined "join" Lwt.join promises
let all promises = combined "all" Lwt.all promises
let choose promises = combined "choose" Lwt.choose promises
let pick promises = combined "pick" Lwt.pick promises
let nchoose promises = combined "nchoose" Lwt.nchoose promises
let npick promises = combined "npick" Lwt.npick promises
let nchoose_split promises = combined "nchoose_split" Lwt.nchoose_split promises

let made kind sources promise =
  let site = P.take_site () in
  if P.is_on () then P.created kind site sources promise else promise

let both first second = made "both" [ P.any first; P.any second ] (Lwt.both first second)
let protected promise = made "protected" [ P.any promise ] (Lwt.protected promise)
let no_cancel promise = made "no_cancel" [ P.any promise ] (Lwt.no_cancel promise)
let wrap_in_cancelable promise = made "wrap_in_cancelable" [ P.any promise ] (Lwt.wrap_in_cancelable promise)
let pause () = made "pause" [] (Lwt.pause ())
let with_resolver kind (promise, resolver) = (made kind [] promise, resolver)
let wait () = with_resolver "wait" (Lwt.wait ())
let task () = with_resolver "task" (Lwt.task ())

let resolved use resolver outcome failure =
  P.resolving resolver failure;
  use resolver outcome

let failure_of = function Ok _ -> None | Error failure -> Some failure
let wakeup resolver result = resolved Lwt.wakeup resolver result None
let wakeup_later resolver result = resolved Lwt.wakeup_later resolver result None
let wakeup_exn resolver failure = resolved Lwt.wakeup_exn resolver failure (Some failure)
let wakeup_later_exn resolver failure = resolved Lwt.wakeup_later_exn resolver failure (Some failure)
let wakeup_result resolver outcome = resolved Lwt.wakeup_result resolver outcome (failure_of outcome)
let wakeup_later_result resolver outcome = resolved Lwt.wakeup_later_result resolver outcome (failure_of outcome)

module Let_syntax = struct
  module Let_syntax = struct
    let return = return
    let map promise ~f = map f promise
    let bind promise ~f = bind promise f
    let both = both

    module Open_on_rhs = Lwt.Let_syntax.Let_syntax.Open_on_rhs
  end
end

module Infix = struct
  let ( >>= ) = bind
  let ( >|= ) promise convert = map convert promise
  let ( <&> ) first second = join [ first; second ]
  let ( <?> ) first second = choose [ first; second ]
  let ( =<< ) next promise = bind promise next
  let ( =|< ) = map

  module Let_syntax = Let_syntax.Let_syntax
end

let ( >>= ) = Infix.( >>= )
let ( >|= ) = Infix.( >|= )
let ( <&> ) = Infix.( <&> )
let ( <?> ) = Infix.( <?> )
let ( =<< ) = Infix.( =<< )
let ( =|< ) = Infix.( =|< )

module Syntax = struct
  (* The site serves the [let*] too. *)
  let both first second =
    let site = P.take_site () in
    P.set_site site;
    let promise = both first second in
    P.set_site site;
    promise

  let ( let* ) = bind
  let ( and* ) = both
  let ( let+ ) = Infix.( >|= )
  let ( and+ ) = both
end
