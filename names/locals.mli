(** The values that a closure, an object or a frame may hold.

    The build files do not say which the compiler kept, or in what order. These are all that it may have kept, and the
    command takes one for a block only if no other fits. So a value too many costs a name, but one too few may give a
    wrong one. *)

type candidate =
  | Held of Outline.value
  | Argument of Outline.value  (** only in a partial application of the function *)
  | Own_closure
  | Anything

(** Finds the nodes that a place of the request may mean, in one unit. *)
val finder : Outline.t -> Request.place -> Outline.node list

(** The function whose code evaluates the node. *)
val function_around : Outline.node -> Outline.node option

val of_function : Outline.t -> Outline.node -> candidate list

(** For the nearest class around a node, its name, which may be empty, and what its objects hold. *)
val of_class_around : Outline.t -> Outline.node -> (string * candidate list) option

(** While the node is being evaluated. *)
val of_frame : Outline.t -> Outline.node -> candidate list

(** The same in bytecode, which keeps a variable for as long as it is in scope. *)
val of_interpreted_frame : Outline.t -> Outline.node -> candidate list
