(** The private representation of the promises of Lwt 5 and 6, as far as tracing needs it. *)

type 'note t
(** A promise of any type, which may carry a note while it is pending. *)

type 'note state = Pending of 'note option | Fulfilled | Rejected of exn

val of_promise : 'a Lwt.t -> 'note t
val of_resolver : 'a Lwt.u -> 'note t

val state : 'note t -> 'note state
(** When Lwt merges two promises, both have the note of the outer one. *)

val set_note : 'note t -> 'note -> unit
(** Does nothing unless the promise is pending. *)

type observer

val observe : 'note t -> (unit -> unit) -> observer
(** Calls the function when the pending promise is resolved, usually after the program's own callbacks. *)

val cancel_observer : 'note t -> observer -> unit
(** Lwt then drops the observer in time, so a loop that merges promises does not grow. *)

val is_as_expected : unit -> bool
(** Whether the Lwt that is linked has this representation. Nothing else here is safe unless it does. *)
