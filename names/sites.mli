(** The types of the expressions that allocate a block, by their place in the source. *)

type site = { line : int; start_column : int; end_column : int; contents : Layouts.number }

(** Whether it is the record in [Constructor { ... }], which has no block of its own. *)
val is_inline_record : Typedtree.expression -> bool

(** The line and the two columns that a frame table may give for a place. *)
val places : Location.t -> (int * int * int) list

(** Those of one unit. *)
type t

val create : unit -> t
val visit : t -> Layouts.t -> Scope.t -> Typedtree.expression -> unit

(** Leaves out a place where expressions of several types stand, as generated code has. *)
val to_list : t -> site list
