(** The traced forms of the functions that [let%lwt] and [try%lwt] call, as Lwt 6 has them. *)

type 'a located := string -> int -> (exn -> exn) -> 'a

val backtrace_bind : ('a, 'b) Sequencing.bind located
val backtrace_catch : 'a Sequencing.catch located
val backtrace_try_bind : ('a, 'b) Sequencing.try_bind located
val backtrace_finalize : ((unit -> 'a Lwt.t) -> (unit -> unit Lwt.t) -> 'a Lwt.t) located
