(* Prints its port, and answers each line with a price. Every request adds to [audit], which no fiber reads. *)

open Eio.Std

type entry = { item : string; draft : Bytes.t }

let audit : entry Eio.Stream.t = Eio.Stream.create max_int

let[@inline never] handle item =
  Eio.Stream.add audit { item; draft = Bytes.make 1900 ' ' };
  string_of_int (Catalogue.price item)

let serve flow _address =
  let lines = Eio.Buf_read.lines (Eio.Buf_read.of_flow flow ~max_size:4096) in
  Seq.iter (fun item -> Eio.Flow.copy_string (handle item ^ "\n") flow) lines

let () =
  Eio_main.run @@ fun env ->
  Switch.run @@ fun sw ->
  let socket = Eio.Net.listen ~sw ~backlog:8 env#net (`Tcp (Eio.Net.Ipaddr.V4.loopback, 0)) in
  (match Eio.Net.listening_addr socket with `Tcp (_, port) -> Printf.printf "%d\n%!" port | `Unix _ -> ());
  Eio.Net.run_server socket serve ~on_error:ignore
