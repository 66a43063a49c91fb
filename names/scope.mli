(** Finds the declaration behind a type's path, through aliases, signatures and functors. *)

(** The types and modules that a unit, or one application of a functor, binds. *)
type t

type declaration = {
  number : int;  (** distinct for each declaration and application *)
  name : string;  (** with its unit, such as [Stdlib__Hashtbl.t] *)
  definition : Types.type_declaration;
  scope : t;  (** in which the definition's paths are read *)
}

(** A module as it is implemented. *)
type meaning

(** Given a way to read other units, which is used as their types are needed, gives a unit's scope: that of its
    implementation if there is one, and otherwise of its interface. *)
val of_units : (string -> Build_files.compiled option) -> string -> Build_files.compiled -> t

(** Adds the types that an expression defines, under the name [prefix]. *)
val define_locally : t -> prefix:string -> Compat.local_definition -> unit

(** The same for a module that is packed as a value. *)
val define_unnamed : t -> name:string -> Typedtree.module_expr -> unit

(** The scope of a functor's body when nothing is known of its argument. *)
val of_generic_body : t -> name:string -> Typedtree.module_expr -> t

val is_generic : t -> bool

(** The scopes of the applications, so far, of the functor of this scope's unit whose body is at a place. *)
val applications : t -> Location.t -> t list

val find_type : t -> Path.t -> declaration option

(** Distinct for each definition of a module type, and 0 if the path leads to none. *)
val module_type_number : t -> Path.t -> int

val unknown : meaning
val local_module : t -> Ident.t -> meaning
val member_module : meaning -> string -> meaning
val member_value : meaning -> string -> (t * Types.type_expr) option
val member_extension : meaning -> string -> (t * Types.extension_constructor) option

(** The signature behind a module type, with the scope in which to read it. *)
val members : t -> name:string -> Types.module_type -> (t * Types.signature) option
