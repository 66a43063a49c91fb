(* Plants an array of its own size behind each kind of root that every version has. *)
external hold_in_c_global : Obj.t -> unit = "hold_in_c_global"
external hold_in_c_cell : Obj.t -> unit = "hold_in_c_cell"
external hold_in_c_local : int -> (unit -> unit) -> unit = "hold_in_c_local"

let plant thousands = Array.make (thousands * 1000) 0
let use array = ignore (Sys.opaque_identity array)
let global = plant 11
let[@inline never] hand_over hold thousands = hold (Obj.repr (plant thousands)) (* flambda keeps a top-level argument *)
let () = List.iter2 hand_over [ hold_in_c_global; hold_in_c_cell ] [ 12; 13 ]
let () = hand_over (Callback.register "planted") 14

let[@inline never] finalise_with_itself () =
  let array = plant 15 in
  Gc.finalise (fun _ -> print_int array.(0)) array (* finaliser *)

let key = ref 0

(* Each datum is the key of the next ephemeron, so they come alive one by one. *)
let[@inline never] make_ephemerons () =
  let link key data =
    let ephemeron = Obj.Ephemeron.create 1 in
    Obj.Ephemeron.set_key ephemeron 0 (Obj.repr key);
    Obj.Ephemeron.set_data ephemeron (Obj.repr data);
    ephemeron
  in
  let middle = ref 1 in
  let second = link middle (Array.make 16_000 key) in
  [ second; link key middle ]

let ephemerons = make_ephemerons ()
let weak, dead_ephemeron = (Weak.create 2, Obj.Ephemeron.create 1)

let[@inline never] hold_weakly () =
  Weak.set weak 0 (Some (plant 900));
  Weak.set weak 1 (Some global);
  let data = plant 900 in
  Obj.Ephemeron.set_key dead_ephemeron 0 (Obj.repr (ref 2));
  Obj.Ephemeron.set_data dead_ephemeron (Obj.repr data)

let[@inline never] gather array first second = array.(first) + second
let partial = ref (Sys.opaque_identity gather (plant 17) 0)

let[@inline never] second_of_two array =
  let rec even n = if n = 0 then array.(0) else odd (n - 1) + 1
  and odd n = if n = 0 then array.(1) else even (n - 1) + 1 in
  odd

let infix = ref (second_of_two (plant 18))

let slices =
  let whole = Bigarray.(Array1.create char c_layout 3_000_000) in
  List.init 3 (fun index -> Bigarray.Array1.sub whole (index * 10) 10)

let channel = open_in_bin Sys.executable_name
let gate = Mutex.create ()
let arrived = Semaphore.Binary.make false

let[@inline never] wait_for_ever () =
  Semaphore.Binary.release arrived;
  Mutex.lock gate

let[@inline never] blocked_thread () =
  let array = plant 19 in
  wait_for_ever (); (* thread *)
  use array

let[@inline never] rec recurse depth array =
  if depth = 0 then (
    hold_weakly ();
    Probe.snapshot () (* last call *))
  else recurse (depth - 1) array;
  use array

let[@inline never] below_c () =
  let array = plant 20 in
  hold_in_c_local 21_000 (fun () -> recurse 1000 (plant 22)); (* below C *)
  use array

let () =
  finalise_with_itself ();
  Dynlink.loadfile Sys.argv.(1);
  Sys.remove Sys.argv.(1);
  Mutex.lock gate;
  ignore (Thread.create blocked_thread ());
  Semaphore.Binary.acquire arrived;
  Gc.full_major ();
  below_c ()
