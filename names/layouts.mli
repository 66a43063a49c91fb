(** Numbers types, with their parameters filled in, and says which blocks can have each. *)

(** From 1; 0 stands for a type of which nothing is known. *)
type number = int

type field = { label : string; contents : number }

type case = {
  tag : int;
  size : int;  (** 0 for any size: the one field, if there is one, then stands for all *)
  fields : field list;
}

type role =
  | Plain
  | Extensible  (** a block's first field is its constructor, which tells more *)
  | Constructor_of of number  (** of an extensible type; the number is of the blocks that it makes *)
  | One_of of number list  (** stands for whichever of these alone fits the block *)

type immediates =
  | Unknown
  | Integers
  | Characters
  | Constructors of string list
  | Tags of string list  (** of polymorphic variants, with or without an argument *)

type layout = {
  name : string;  (** empty where the runtime's own name for the block says as much *)
  cell : string;  (** the kind of mutable cell that it is, or empty *)
  is_partial : bool;  (** some parameter is unknown *)
  cases : case list;
  otherwise : number option;  (** the type of a block that fits no case, as a forced lazy value may not *)
  family : int;  (** unless one is 0, types whose families differ have no value in common *)
  role : role;
  immediates : immediates;
}

type t

val create : unit -> t
val number : t -> Scope.t -> Types.type_expr -> number
val of_slot : t -> Scope.t -> name:string -> Slots.contents -> number

(** Numbers the types that a signature declares, so that one of which no value is left is still known by name. *)
val declare : t -> Scope.t -> Types.signature -> unit

val of_class : t -> string -> number
val of_function : t -> number

(** Also true of the unknown type. *)
val is_partial : t -> number -> bool

(** [otherwise] serves where none of them fits, or several do. *)
val one_of : t -> ?otherwise:number -> number list -> number

(** The layouts of all types numbered so far and of those that they lead to, in order. *)
val finish : t -> layout list
