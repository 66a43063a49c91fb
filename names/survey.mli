(** Reads the units that a request concerns, one at a time, and answers it. *)

(** [linked] has the names of the units that have code, in the order of linking. *)
val run : Build_files.t -> linked:string list -> Request.t -> Table.t
