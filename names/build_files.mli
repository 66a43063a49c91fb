(** Finds the .cmi and .cmt files from which an executable was built, and no others. *)

type compiled = {
  interface : Types.signature;
  implementation : Typedtree.structure option;  (** [None] if the .cmt file is absent or cannot be trusted *)
}

type t

(** Without [directories], looks in dune's build context around the executable, or else beside it. It looks for what is
    still missing among the installed libraries. *)
val find : executable:string -> directories:string list -> Executable.linked_unit list -> t

(** Reads a unit's files, each time anew. *)
val read : t -> string -> compiled option

val is_bytecode : t -> string -> bool

(** Of the units that were read, those that have files, but from another build. *)
val stale : t -> string list

(** Whether the unit is in the standard library or in compiler-libs. *)
val is_of_compiler : t -> string -> bool

(** Changes with the executable, with any file that may be read for it, and with this program. *)
val fingerprint : t -> Digest.t
