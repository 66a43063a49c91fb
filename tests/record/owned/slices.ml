open Bigarray

let[@inline never] receive bytes = Sys.opaque_identity (Array1.create char c_layout bytes)
let[@inline never] read_packet () = Sys.opaque_identity (receive 8_000_000)
let[@inline never] read_noise () = Sys.opaque_identity (receive 8_000_000)
let[@inline never] make_tile () = Sys.opaque_identity (receive 4_000)

(* The allocation lets the sample be reported while the whole array is certainly alive. *)
let[@inline never] ends packet =
  let packet = Sys.opaque_identity (ref packet) in
  (Array1.sub !packet 0 16, Array1.sub !packet 7_999_000 1_000)

let headers = List.init 5 (fun _ -> ends (read_packet ()))
let tiles = List.init 10_000 (fun _ -> make_tile ())

let () =
  for _ = 1 to 5 do
    let slices = ends (read_noise ()) in
    Gc.full_major ();
    ignore (Sys.opaque_identity slices)
  done;
  Gc.full_major ()
