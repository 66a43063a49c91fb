open Effect.Deep

external from_c : (int -> int) -> int -> int = "call_back"

type _ Effect.t += Pause : unit Effect.t

let[@inline never] handle body =
  let effc (type a) (performed : a Effect.t) =
    match performed with Pause -> Some (fun (k : (a, int) continuation) -> continue k ()) | _ -> None
  in
  1 + try_with body () { effc }

let[@inline never] in_fiber () =
  Effect.perform Pause;
  Work.run 400 + from_c Work.run 400

let[@inline never] in_outer_fiber () = 1 + handle in_fiber
let[@inline never] in_domain () = 1 + handle in_outer_fiber

let () =
  let domain = Domain.spawn in_domain in
  let here = handle in_fiber in
  print_int (here + Domain.join domain)
