(* Consumes its own rings with OCaml's library, and prints what it counted. *)
open Runtime_events

type User.tag += Tick

let tick = User.register "tick" Tick Type.int
let minors = ref 0
let minor_ns = ref 0L

let callbacks =
  let add sign time = minor_ns := sign !minor_ns (Timestamp.to_int64 time) in
  Callbacks.create
    ~runtime_begin:(fun _ time phase ->
      if phase = EV_MINOR then add Int64.sub time)
    ~runtime_end:(fun _ time phase ->
      if phase = EV_MINOR then (
        incr minors;
        add Int64.add time))
    ~lost_events:(fun _ _ -> failwith "lost events")
    ()

let work () =
  for round = 1 to 10 do
    User.write tick round;
    ignore (Sys.opaque_identity (List.init 50_000 Fun.id))
  done

let count () =
  start ();
  let cursor = create_cursor None in
  List.iter Domain.join (List.init 3 (fun _ -> Domain.spawn work));
  Gc.minor ();
  pause ();
  ignore (read_poll cursor callbacks None);
  Printf.printf "%d %Ld" !minors !minor_ns

let flood () =
  for number = 1 to 200_000 do
    User.write tick number
  done

let () = if Array.length Sys.argv > 1 then flood () else count ()
