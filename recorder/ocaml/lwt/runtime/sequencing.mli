(** Traces the functions that run a callback after a promise. Each takes Lwt's own function, which differs between
    versions and between a call that is written by hand and one that [let%lwt] writes. *)

val untraced : Promises.continuation

val is_traced : 'a Lwt.t -> bool
(** Whether the promise is pending and a timeline is being recorded. *)

type ('a, 'b) bind = 'a Lwt.t -> ('a -> 'b Lwt.t) -> 'b Lwt.t
type 'a catch = (unit -> 'a Lwt.t) -> (exn -> 'a Lwt.t) -> 'a Lwt.t
type ('a, 'b) try_bind = (unit -> 'a Lwt.t) -> ('a -> 'b Lwt.t) -> (exn -> 'b Lwt.t) -> 'b Lwt.t

val bind : ('a, 'b) bind -> ('a, 'b) bind
val catch : 'a catch -> 'a catch
val try_bind : ('a, 'b) try_bind -> ('a, 'b) try_bind

val finalize : locate:(exn -> exn) -> ('a, 'a) try_bind -> (unit -> 'a Lwt.t) -> (unit -> unit Lwt.t) -> 'a Lwt.t
(** [locate] adds the caller's place to the backtrace of the body's exception. *)
