(** What an executable says about the units that it was linked from. *)

type code = Native of Digest.t | Bytecode

type linked_unit = {
  name : string;
  interface : Digest.t option;
  implementation : code option;  (** [None] if only its interface was used *)
}

(** Empty if the file is not an OCaml executable. The units with code are in the order of their linking. *)
val units : string -> linked_unit list
