(* A server and three clients on loopback. Prices wait for a promise, and are then worked out in another domain. The
   server never answers for a piano, and that client gives up. *)
open Eio.Std

let price env ~opened item =
  Promise.await opened;
  if item = "piano" then Fiber.await_cancel ()
  else
    Eio.Domain_manager.run (Eio.Stdenv.domain_mgr env) @@ fun () ->
    Eio.Private.Trace.with_span ("price " ^ item) (fun () -> String.length item)

let serve env ~opened ~orders flow _address =
  let item = Eio.Buf_read.(line (of_flow flow ~max_size:100)) in
  Eio.Stream.add orders item;
  Eio.Flow.copy_string (Printf.sprintf "%d\n" (price env ~opened item)) flow

let ask env address ~give_up item =
  Switch.run ~name:("order " ^ item) @@ fun sw ->
  let flow = Eio.Net.connect ~sw (Eio.Stdenv.net env) address in
  Eio.Flow.copy_string (item ^ "\n") flow;
  let answer () = Eio.Buf_read.(line (of_flow flow ~max_size:100)) in
  if item = "piano" then Fiber.first answer (fun () -> Promise.await give_up) else answer ()

let main env =
  Switch.run ~name:"shop" @@ fun sw ->
  let socket = Eio.Net.listen ~sw ~backlog:5 (Eio.Stdenv.net env) (`Tcp (Eio.Net.Ipaddr.V4.loopback, 0)) in
  let opened, open_shop = Promise.create ~label:"opened" () in
  let give_up, stop_waiting = Promise.create ~label:"give up" () in
  let orders = Eio.Stream.create 3 in
  Fiber.fork_daemon ~sw (fun () -> Eio.Net.run_server socket (serve env ~opened ~orders) ~on_error:raise);
  let order item = Fiber.fork_promise ~sw (fun () -> ask env (Eio.Net.listening_addr socket) ~give_up item) in
  let answers = List.map order [ "tea"; "bread"; "piano" ] in
  List.iter (fun _ -> ignore (Eio.Stream.take orders)) answers;
  Eio.Time.sleep (Eio.Stdenv.clock env) 0.01;
  Promise.resolve open_shop ();
  let print index answer =
    if index = 2 then Promise.resolve stop_waiting "no answer";
    print_endline (Promise.await_exn answer)
  in
  List.iteri print answers;
  try Switch.run ~name:"doomed" (fun sw -> Switch.fail sw (Failure "closed")) with Failure _ -> ()

let () = Eio_main.run main
