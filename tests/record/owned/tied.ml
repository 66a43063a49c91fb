type handle

external declaring : int -> handle = "declaring_handle"
external silent : int -> handle = "silent_handle"
external abstract : int -> handle = "abstract_handle"
external naked : int -> handle = "naked_handle"
external address_of_data : ('a, 'b, 'c) Bigarray.Array1.t -> nativeint = "address_of_data"
external leak : int -> unit = "leak"

(* So large that each is certainly sampled, and never touched. *)
let megabytes count = count * 1_000_000
let several make = List.init 2 (fun _ -> make ())
let declared = several (fun () -> declaring (megabytes 30))
let undeclared = several (fun () -> silent (megabytes 31))
let abstracts = several (fun () -> abstract (megabytes 32))
let bare bytes = if Sys.ocaml_version < "5" then naked bytes else abstract bytes
let in_fields = several (fun () -> bare (megabytes 33))
let lone = bare (megabytes 36)

let[@inline never] address_and_array () =
  let array = Bigarray.(Array1.create char c_layout (megabytes 34)) in
  (address_of_data array, [ ref array ])

let arrays = address_and_array ()
let small = List.init 20_000 (fun _ -> silent 4_000)
let[@inline never] forget () = Sys.opaque_identity (leak (megabytes 35))
let () = ignore (several forget)
