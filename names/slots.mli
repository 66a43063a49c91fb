(** Which binding the native compiler puts in each field of a unit's block. *)

type contents =
  | Value of Types.type_expr
  | Module of Ident.t * Types.module_type
  | Extension of Types.extension_constructor  (** such as an exception *)
  | Other

type slot = {
  name : string;  (** within the unit, such as [Cache.table] *)
  contents : contents;
  is_spread : bool;  (** a submodule whose members have slots of their own *)
}

val contents_of : Types.signature_item -> contents

(** The fields of the block of a module that has this signature. *)
val of_signature : Types.signature -> slot list

(** What an item defines that exists at run time. *)
val bound_identifiers : Typedtree.structure_item -> Ident.t list

val of_unit : Build_files.compiled -> slot list

(** Gives the slot of each identifier that the structure binds. *)
val finder : prefix:string -> Typedtree.structure -> Ident.t -> slot

(** The structure within an item whose bindings get slots, and the prefix of their names. *)
val inner_structure : prefix:string -> Typedtree.structure_item -> (string * Typedtree.structure) option
