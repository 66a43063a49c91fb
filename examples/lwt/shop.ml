(* A server and its clients on loopback. An order needs a price and the stock, which are looked up at once. The stock of
   one item never comes, and its client gives up.

   dune build --instrument-with holdfast.lwt && holdfast run --timeline -- _build/default/shop.exe *)
open Lwt.Syntax

let price item =
  let+ () = Lwt_unix.sleep 0.004 in
  String.length item

let stock item =
  let+ () = Lwt_unix.sleep (if item = "piano" then 3600. else 0.012) in
  3

let serve _address (input, output) =
  match%lwt Lwt_io.read_line_opt input with
  | None -> Lwt.return_unit
  | Some item ->
      let%lwt price, stock = Lwt.both (price item [@holdfast.label "price"]) (stock item [@holdfast.label "stock"]) in
      let%lwt () = Lwt_io.write_line output (Printf.sprintf "%d at %d" stock price) in
      Lwt_io.flush output

let ask address item =
  Lwt_io.with_connection address (fun (input, output) ->
      let* () = Lwt_io.write_line output item in
      Lwt_io.read_line input)

let order address item =
  let patience = if item = "piano" then 0.05 else 60. in
  let answer =
    try%lwt Lwt.pick [ ask address item; (Lwt_unix.timeout patience [@holdfast.label "timeout"]) ]
    with Lwt_unix.Timeout -> Lwt.return "no answer"
  in
  (Lwt.map (fun answer -> item ^ ": " ^ answer) answer [@holdfast.label "order " ^ item])

let main () =
  let socket = Lwt_unix.socket PF_INET SOCK_STREAM 0 in
  let* _server = Lwt_io.establish_server_with_client_address ~fd:socket (ADDR_INET (Unix.inet_addr_loopback, 0)) serve in
  let address = Lwt_unix.getsockname socket in
  let* first = order address "tea" in
  let+ rest = Lwt.all (List.map (order address) [ "milk"; "piano"; "bread" ]) in
  List.iter print_endline (first :: rest)

let () = Lwt_main.run (main ())
