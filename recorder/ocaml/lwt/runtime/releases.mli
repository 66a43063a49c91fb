(** Who last let go of a mutex, a pool or the like. Lwt wakes the next in the queue within the same turn of the main
    loop, so only a few recent releases are remembered, and they keep nothing alive. *)

val note : Obj.t -> by:int -> unit

val forget : unit -> unit
(** For the end of a turn. *)

type claim

val claim : Obj.t -> claim
(** For one who starts to queue. *)

val releaser : claim -> int option
(** Of the latest release since the claim, if it is remembered. *)
