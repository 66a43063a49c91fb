(** What a native executable says about the units that it was linked from. *)

type linked_unit = {
  name : string;
  interface : Digest.t option;
  implementation : Digest.t option;  (** [None] if only its interface was used *)
}

(** Empty if the file is not a native OCaml executable. *)
val units : string -> linked_unit list
