(** holdfast-types: writes the table of names and types of one executable. *)
