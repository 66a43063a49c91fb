(* Holds 20 MB and more in fibers' stacks, and a minor heap in another domain. *)
type _ Effect.t += Park : unit Effect.t

let parked : (unit, int) Effect.Deep.continuation list ref = ref []
let rec descend depth = if depth = 0 then (Effect.perform Park; 0) else 1 + descend (depth - 1)

let park (type answer) (request : answer Effect.t) =
  match request with
  | Park -> Some (fun (rest : (answer, int) Effect.Deep.continuation) -> parked := rest :: !parked; 0)
  | _ -> None

let start depth = ignore (Effect.Deep.try_with descend depth { effc = park })

let () =
  for _ = 1 to 1000 do start 1000 done;
  for _ = 1 to 20_000 do start 0 done;
  Domain.join (Domain.spawn (fun () -> start 1000));
  print_int (List.length !parked)
