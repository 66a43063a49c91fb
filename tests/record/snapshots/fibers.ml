(* Plants an array of its own size behind each kind of root that came with OCaml 5. *)
open Effect.Deep

external hold_in_c_local : int -> (unit -> unit) -> unit = "hold_in_c_local"

type _ Effect.t += Pause : unit Effect.t

let plant thousands = Array.make (thousands * 1000) 0
let use array = ignore (Sys.opaque_identity array)
let paused : (unit, unit) continuation option ref = ref None

let in_fiber work =
  let effc (type a) (performed : a Effect.t) =
    match performed with
    | Pause -> Some (fun (rest : (a, unit) continuation) -> paused := Some rest)
    | _ -> None
  in
  try_with work () { effc }

let[@inline never] suspended () =
  let array = plant 11 in
  Effect.perform Pause; (* suspended *)
  use array

let local = Domain.DLS.new_key (fun () -> [||])
let gate = Mutex.create ()
let arrived = Semaphore.Counting.make 0

let[@inline never] wait_for_ever () =
  Semaphore.Counting.release arrived;
  Mutex.lock gate

let[@inline never] thread_of_domain () =
  let array = plant 12 in
  wait_for_ever (); (* thread *)
  use array

let[@inline never] blocked_domain () =
  Domain.DLS.set local (plant 13);
  ignore (Thread.create thread_of_domain ());
  let array = plant 14 in
  wait_for_ever (); (* blocked *)
  use array

let never = Atomic.make false

let[@inline never] spinning_domain () =
  let array = plant 15 in
  Semaphore.Counting.release arrived;
  while not (Atomic.get never) do
    ()
  done;
  use array

let[@inline never] inner_fiber () =
  let array = plant 16 in
  hold_in_c_local 1 Probe.snapshot; (* inner *)
  use array

let[@inline never] outer_fiber () =
  let array = plant 17 in
  in_fiber inner_fiber; (* outer *)
  use array

let () =
  in_fiber suspended;
  Mutex.lock gate;
  ignore (Domain.spawn blocked_domain);
  ignore (Domain.spawn spinning_domain);
  for _ = 1 to 3 do
    Semaphore.Counting.acquire arrived
  done;
  in_fiber outer_fiber
