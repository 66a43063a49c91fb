(** Which binding the native compiler puts in each field of a unit's block. *)

type contents =
  | Value of Types.type_expr
  | Spread_module  (** its members have slots of their own *)
  | Other

type slot = { name : string;  (** within the unit, such as [Cache.table] *) contents : contents }

val of_unit : Build_files.compiled -> slot list

(** The bindings of the structure that the interface exports. *)
val exported : Types.signature -> Typedtree.structure -> Ident.t list

(** Gives the slot of each identifier that the structure binds. *)
val finder : prefix:string -> Typedtree.structure -> Ident.t -> slot

(** The structure within an item whose bindings get slots, and the prefix of their names. *)
val inner_structure : prefix:string -> Typedtree.structure_item -> (string * Typedtree.structure) option
