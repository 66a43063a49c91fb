(** The types of the expressions that allocate a block, by their place in the source. *)

type site = { line : int; start_column : int; end_column : int; contents : Layouts.number }

(** Whether it is the record in [Constructor { ... }], which has no block of its own. *)
val is_inline_record : Typedtree.expression -> bool

(** Leaves out a place where expressions of several types stand, as generated code has. *)
val of_structure : Layouts.t -> Scope.t -> unit_name:string -> Typedtree.structure -> site list
