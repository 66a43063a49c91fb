(** Finds the declaration behind a type's path, through aliases, signatures and functors. *)

(** The types and modules that a unit, or one application of a functor, binds. *)
type t

type declaration = {
  number : int;  (** distinct for each declaration and application *)
  name : string;  (** with its unit, such as [Stdlib__Hashtbl.t] *)
  definition : Types.type_declaration;
  scope : t;  (** in which the definition's paths are read *)
}

(** Each unit's scope: that of its implementation if there is one, and otherwise of its interface. *)
val of_units : (string * Build_files.compiled) list -> string -> t

(** Adds the types that an expression defines, under the name of the unit, which is [prefix]. *)
val define_locally : t -> prefix:string -> Compat.local_definition -> unit

val find_type : t -> Path.t -> declaration option
