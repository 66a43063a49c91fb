(** What differs between versions of compiler-libs. dune writes the implementation. *)

val describe : Types.type_expr -> Types.type_desc
val identify : Types.type_expr -> int
