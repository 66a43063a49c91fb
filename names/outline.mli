(** A unit's code, reduced to the order of its evaluation and to where its variables are bound and used. *)

(** What is known of a value. *)
type value = {
  label : string;  (** empty if it has no name *)
  path : string;  (** the name of a module's type *)
  contents : Slots.contents;
  scope : Scope.t;
  functor_body : Location.t option;  (** the innermost that it is in *)
}

type kind =
  | Function  (** also a lazy value, a functor or the body of a binding operator *)
  | Call
  | Name  (** a variable or a constant *)
  | Let of { is_recursive : bool }  (** its bindings, then any body *)
  | Binding
  | Sequence
  | Choice  (** its first child, then one of the others *)
  | Case  (** any guard, then its result *)
  | Loop
  | Structure  (** whose bindings end up in a block *)
  | Class of string
  | Top  (** code whose bindings are globals *)
  | Other

type node = {
  kind : kind;
  location : Location.t;
  result : value option;
  parent : node option;
  mutable children : node list;
  mutable uses : Ident.t list;
  mutable binds : Ident.t list;
  mutable patterns : value list;  (** what it matches; for a class, what its objects hold *)
}

(** What a pattern takes a variable out of. *)
type whole = Variable of Ident.t | Unnamed of value

type variable = {
  value : value;
  binder : node;
  wholes : whole list;
  mutable referent : value option;  (** the contents, if it is bound to a new [ref] *)
  mutable escapes : bool;  (** it is used other than by being called *)
}

type t = {
  nodes : node list;
  variables : variable Ident.Tbl.t;
  globals : unit Ident.Tbl.t;
}

(** Also adds the unit's local modules to its scope, and shows each expression, with its scope, to [visit]. *)
val of_structure :
  Scope.t -> unit_name:string -> visit:(Scope.t -> Typedtree.expression -> unit) -> Typedtree.structure -> t
