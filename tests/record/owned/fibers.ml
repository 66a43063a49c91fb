open Effect.Deep

type _ Effect.t += Wait : unit Effect.t

let parked : (unit, unit) continuation list ref = Sys.opaque_identity (ref [])

let handle (on_wait : (unit, unit) continuation -> unit) body =
  let effc (type a) : a Effect.t -> ((a, unit) continuation -> unit) option = function
    | Wait -> Some on_wait
    | _ -> None
  in
  try_with body () { effc }

let[@inline never] rec park depth = if depth = 0 then (Effect.perform Wait; 0) else 1 + park (depth - 1)
let[@inline never] rec abandon depth = if depth = 0 then (Effect.perform Wait; 0) else 2 + abandon (depth - 1)
let[@inline never] rec finish depth = if depth = 0 then (Effect.perform Wait; 0) else 3 + finish (depth - 1)
let inside_another body () = try_with body () { effc = (fun _ -> None) }

let () =
  let waiting = ref [] in
  for index = 1 to 300 do
    handle (fun k -> waiting := k :: !waiting) (fun () -> ignore (finish (index * 10)))
  done;
  for _ = 1 to 200 do
    handle (fun k -> parked := k :: !parked) (fun () -> ignore (park 1000));
    handle ignore (fun () -> ignore (abandon 1000))
  done;
  for _ = 1 to 50 do
    handle ignore (inside_another (fun () -> ignore (abandon 1000)))
  done;

  (* These leave their stacks behind in the runtime's cache and in malloc's free memory. *)
  List.iteri (fun index k -> if index mod 2 = 0 then continue k () else try discontinue k Exit with Exit -> ()) !waiting;
  if Array.length Sys.argv > 1 then (
    print_endline "ready";
    ignore (input_char stdin);
    print_endline "done")
