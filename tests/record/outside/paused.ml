(* Plants an array behind each kind of root, takes a snapshot of itself, and waits for a byte. *)

let planted thousands = Array.make (thousands * 1000) 0
let global = planted 11
let byte = Bytes.create 1
let pid = Bytes.of_string (Printf.sprintf "%d\n" (Unix.getpid ()))
let waiting = Atomic.make 0
let gate = Mutex.create ()

let wait () =
  Atomic.incr waiting;
  Mutex.lock gate;
  Mutex.unlock gate

let in_thread () =
  let held = planted 16 in
  wait ();
  ignore (Sys.opaque_identity held)

let in_other_domain () =
  let held = planted 17 in
  wait ();
  ignore (Sys.opaque_identity held)

let[@inline never] plant_in_runtime () =
  let for_first = planted 12 and for_last = planted 13 in
  let first _ = ignore (Sys.opaque_identity for_first) in
  let last () = ignore (Sys.opaque_identity for_last) in
  Gc.finalise first byte;
  Gc.finalise_last last pid;
  Callback.register "planted" (planted 14)

let[@inline never] pause () =
  ignore (Unix.write Unix.stdout pid 0 (Bytes.length pid));
  ignore (Unix.read Unix.stdin byte 0 1)

let[@inline never] main () =
  let held = planted 15 in
  Holdfast.snapshot "inside";
  pause () (* paused *);
  ignore (Sys.opaque_identity held)

let () =
  plant_in_runtime ();
  Mutex.lock gate;
  let thread = Thread.create in_thread () in
  let join = Parallel.spawn (fun () -> Thread.join (Thread.create in_other_domain ())) in
  while Atomic.get waiting < 2 do
    Thread.delay 0.001
  done;
  main ();
  Mutex.unlock gate;
  Thread.join thread;
  join ();
  ignore (Sys.opaque_identity global);
  print_endline "done"
