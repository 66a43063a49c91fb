(** With flambda, a unit's block holds only what it exports, and each value that its top level computes has a static
    block of its own. lib/ocaml/globals.c gives those the names of their symbols, which are often not the source's. *)

(** For each such name within the unit, such as ["(value)"], every value that may come to bear it, in the order of
    evaluation. Flambda drops some. Empty with other compilers. *)
val of_unit : Build_files.compiled -> (string * Slots.slot list) list
