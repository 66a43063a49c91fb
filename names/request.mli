(** What the command needs to know for a recording's snapshots. docs/file-format.md describes its lines. *)

type place = {
  code : string;  (** the function's name, with its unit *)
  file : string;
  line : int;  (** 0 if only the name is known *)
  start_column : int;
  end_column : int;
}

type t

(** All globals and all sites, for a command that makes no request. *)
val everything : t

val of_lines : string list -> t
val to_lines : t -> string list
val union : t -> t -> t
val includes : t -> t -> bool
val wants_globals : t -> string -> bool
val wants_own_units : t -> bool
val wants_sites : t -> string -> bool

(** By unit, each with the text under which the table gives its answer. *)
val places : t -> string -> ([ `Closure | `Frame ] * place * string) list
