(** All that is learnt of a program, and its bytes, which docs/file-format.md describes. *)

type slot = { name : string; contents : Layouts.number; is_spread : bool; is_module : bool }
type compilation_unit = { unit_name : string; slots : slot list; sites : Sites.site list }
type variable = { label : string; holds : Layouts.number; is_argument : bool }

(** [own] is the type of the closure or the object itself. *)
type place = { key : string; own : Layouts.number; variables : variable list }

type t = {
  units : compilation_unit list;
  lifted : compilation_unit list;  (** the groups of {!Lifted} *)
  places : place list;
  layouts : Layouts.layout list;
}

val to_string : t -> string
