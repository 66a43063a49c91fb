(** A program, with nothing to export. *)
