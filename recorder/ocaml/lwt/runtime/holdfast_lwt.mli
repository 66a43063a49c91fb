(** What the instrumentation backend [holdfast.lwt] makes a program call. Programs don't use it themselves. *)

module Shadow : sig
  module Lwt = Traced
end

module Libraries = Libraries

type site = Promises.site

val here : site -> unit
(** Says where the next call of Lwt is. *)

val at : site -> 'a -> 'a
(** The same, once the argument has been computed. *)

val label : site -> string -> 'a Lwt.t -> 'a Lwt.t

val main : site -> before_iteration:((unit -> unit) -> 'b) -> after_iteration:((unit -> unit) -> 'c) -> 'a Lwt.t -> 'a Lwt.t
(** For the argument of [Lwt_main.run]. The caller passes the functions that add that module's hooks, so that this
    library does not need Unix. *)
