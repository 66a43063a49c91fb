(* Prints its port, and answers each line with a price. Every request leaves a callback on [shutdown], which keeps the
   request's draft. *)

open Lwt.Syntax

let shutdown, request_shutdown = Lwt.wait ()

let[@inline never] handle item =
  let draft = Bytes.make 1900 ' ' in
  Lwt.on_success shutdown (fun () -> Bytes.fill draft 0 (Bytes.length draft) '\000');
  string_of_int (Catalogue.price item)

let rec serve (input, output) =
  let* line = Lwt_io.read_line_opt input in
  match line with
  | None -> Lwt.return_unit
  | Some "quit" -> Lwt.return (Lwt.wakeup_later request_shutdown ())
  | Some item ->
      let* () = Lwt_io.write_line output (handle item) in
      serve (input, output)

let () =
  let fd = Lwt_unix.socket PF_INET SOCK_STREAM 0 in
  let any_port = Unix.ADDR_INET (Unix.inet_addr_loopback, 0) in
  Lwt_main.run
    (let* _server = Lwt_io.establish_server_with_client_address ~fd any_port (fun _ -> serve) in
     (match Lwt_unix.getsockname fd with ADDR_INET (_, port) -> Printf.printf "%d\n%!" port | ADDR_UNIX _ -> ());
     shutdown)
