(** The types of the expressions that allocate a block, by their place in the source. *)

type site = { line : int; start_column : int; end_column : int; contents : Layouts.number }

(** Leaves out a place where expressions of several types stand, as generated code has. *)
val of_structure : Layouts.t -> Scope.t -> unit_name:string -> Typedtree.structure -> site list
