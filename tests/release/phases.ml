(* A program with some of everything that a recording can hold: marks, spans, a
   counter, snapshots that grow, shared data, waste and CPU time. *)

type session = { user : string; history : float list }

let sessions : (int, session) Hashtbl.t = Hashtbl.create 4096
let latest : session list ref = ref []
let log = Buffer.create 200_000

let[@inline never] login id =
  let user = "user-" ^ string_of_int (id mod 50) in
  let session = { user; history = List.init 8 float_of_int } in
  Hashtbl.replace sessions id session;
  if id mod 10 = 0 then latest := session :: !latest

let[@inline never] rec render depth =
  if depth = 0 then Bytes.make 3000 ' ' |> Bytes.length
  else render (depth - 1) + List.length (List.init 20 Fun.id)

let[@inline never] rec fibonacci n =
  if n < 2 then n else fibonacci (n - 1) + fibonacci (n - 2)

let serve day =
  for visitor = 1 to 400 do
    login ((400 * day) + visitor);
    ignore (Sys.opaque_identity (render (visitor mod 5)))
  done;
  Holdfast.counter "sessions" (Hashtbl.length sessions);
  Buffer.add_string log (string_of_int (fibonacci 32))

let () =
  for day = 0 to 3 do
    Holdfast.span "day" (fun () -> serve day);
    if day = 1 then Holdfast.mark "warm";
    Holdfast.snapshot "day"
  done;
  print_endline (Buffer.contents log)
