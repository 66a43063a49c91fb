open Bigarray

external destroy : ('a, 'b, 'c) Array1.t -> unit = "destroy"

let[@inline never] scratch () = ref (Array1.create char c_layout 8_000_000)
let[@inline never] work () = List.iter (fun array -> destroy !array) (List.init 5 (fun _ -> scratch ()))

let () =
  work ();
  Gc.full_major ();
  Gc.full_major ()
