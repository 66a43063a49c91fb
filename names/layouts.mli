(** Numbers types, with their parameters filled in, and says which blocks can have each. *)

(** From 1; 0 stands for a type of which nothing is known. *)
type number = int

type field = { label : string; contents : number }

type case = {
  tag : int;
  size : int;  (** 0 for any size: the one field, if there is one, then stands for all *)
  fields : field list;
}

type layout = {
  name : string;  (** empty where the runtime's own name for the block says as much *)
  cell : string;  (** the kind of mutable cell that it is, or empty *)
  is_partial : bool;  (** some parameter is unknown *)
  cases : case list;
  otherwise : number option;  (** the type of a block that fits no case, as a forced lazy value may not *)
}

type t

val create : unit -> t
val number : t -> Scope.t -> Types.type_expr -> number

(** The layouts of all types numbered so far and of those that they lead to, in order. *)
val finish : t -> layout list
