(** Registers the instrumentation with ppxlib, and exports nothing. *)
