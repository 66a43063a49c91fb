module P = Promises

type ('a, 'b) bind = 'a Lwt.t -> ('a -> 'b Lwt.t) -> 'b Lwt.t
type 'a catch = (unit -> 'a Lwt.t) -> (exn -> 'a Lwt.t) -> 'a Lwt.t
type ('a, 'b) try_bind = (unit -> 'a Lwt.t) -> ('a -> 'b Lwt.t) -> (exn -> 'b Lwt.t) -> 'b Lwt.t

let untraced = { P.continue = Fun.id; map = Fun.id }
let is_traced promise = P.is_pending promise && P.is_on ()

let bind attach promise next =
  let site = P.take_site () in
  if is_traced promise then P.chained "bind" site promise (fun k -> attach promise (k.continue next))
  else attach promise next

(* Runs the body here, to see its promise. What the body raises is raised again inside Lwt's function, which has its
   own rules on the exceptions that it catches. *)
let guarded kind body (attach : P.continuation -> (unit -> 'a Lwt.t) -> 'b Lwt.t) : 'b Lwt.t =
  let site = P.take_site () in
  if not (P.is_on ()) then attach untraced body
  else
    match body () with
    | promise when P.is_pending promise -> P.chained kind site promise (fun k -> attach k (fun () -> promise))
    | promise -> attach untraced (fun () -> promise)
    | exception failure ->
        let backtrace = Printexc.get_raw_backtrace () in
        attach untraced (fun () -> Printexc.raise_with_backtrace failure backtrace)

let catch attach body handler = guarded "catch" body (fun k body -> attach body (k.continue handler))

let try_bind attach body next handler =
  guarded "try_bind" body (fun k body -> attach body (k.continue next) (k.continue handler))

let finalize ~locate attach body cleanup =
  guarded "finalize" body (fun k body ->
      attach body
        (k.continue (fun result -> bind Lwt.bind (cleanup ()) (fun () -> Lwt.return result)))
        (k.continue (fun failure -> bind Lwt.bind (cleanup ()) (fun () -> Lwt.fail (locate failure)))))
