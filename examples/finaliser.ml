(* A finaliser that holds its own value. It ignores its argument and uses
   [connection] from its closure, so the connection never becomes garbage. *)

type connection = { input : Bytes.t; mutable is_open : bool }

let closed = ref 0

let close connection =
  if connection.is_open then incr closed;
  connection.is_open <- false

let connect () =
  let connection = { input = Bytes.make 16_384 '\000'; is_open = true } in
  let release _ = close connection in
  Gc.finalise release connection;
  connection

let () =
  let received = ref 0 in
  for _ = 1 to 2_500 do
    received := !received + Bytes.length (connect ()).input
  done;
  Gc.full_major ();
  Printf.printf "received %d bytes, closed %d connections\n" !received !closed
