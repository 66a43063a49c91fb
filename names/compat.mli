(** What differs between versions of compiler-libs. dune picks the implementation from compat/, where each file serves
    from the version in its name until the next file's. *)

(** The forms of a type that some versions write in their own way. *)
type form =
  | Tuple of (string option * Types.type_expr) list  (** with each part's label *)
  | Function
  | Variant of { tags : (string * Types.type_expr list) list; is_closed : bool }
      (** polymorphic; a tag has no type if it is constant, and several if its argument must have them all *)
  | Package of Path.t  (** a first-class module *)
  | Other of Types.type_desc

(** What an expression defines for its body alone. *)
type local_definition = [ `Module of Ident.t * Typedtree.module_expr | `Item of Typedtree.structure_item ]

val describe : Types.type_expr -> form
val identify : Types.type_expr -> int
val local_definition : Typedtree.expression -> local_definition option

(** False unless the expression makes a record. *)
val has_mutable_field : Typedtree.expression -> bool

(** The digest of a source file, as a .cmt file has it. *)
val source_digest : string -> string

(** Whether the bindings of [include struct ... end] get slots in the unit's block even without a signature. *)
val spreads_plain_include : bool
