(** Finds the .cmi and .cmt files from which an executable was built, and no others. *)

type compiled = {
  interface : Types.signature;
  implementation : Typedtree.structure option;  (** [None] if the .cmt file is absent or cannot be trusted *)
}

type t = {
  units : (string * compiled) list;
  stale : string list;  (** units that have files, but from another build *)
}

(** Without [directories], looks in dune's build context around the executable, or else beside it. *)
val find : executable:string -> directories:string list -> Executable.linked_unit list -> t
