(* Holds many kinds of block by many kinds of root, and stops for gdb. *)

let table = Hashtbl.create 4
let weak = Weak.create 2
let key = ref 1
let ephemeron = Ephemeron.K1.make key [ 1.5; 2.5 ]
let buffer = Bigarray.(Array1.create char c_layout 1000)
let view = Bigarray.Array1.sub buffer 8 8

let rec even n = n = !key || odd (n - 1)
and odd n = n <> 0 && even (n - 1)

let rec descend depth last =
  let held = Array.make 3 depth in
  if depth = 0 then last () else descend (depth - 1) last;
  ignore (Sys.opaque_identity held)

let () =
  for n = 1 to 20 do
    Hashtbl.add table (string_of_int n) (lazy (n + !key), fun () -> odd n)
  done;
  Weak.set weak 0 (Some key);
  Gc.finalise (fun _ -> ignore (Sys.opaque_identity view)) key;
  Callback.register "named" [| 1.; 2. |];
  ignore (Thread.create (descend 3) (fun () -> Unix.sleep 1000));
  Thread.delay 0.05;
  Gc.minor ();
  descend 3 (fun () -> Unix.kill (Unix.getpid ()) Sys.sigabrt)
