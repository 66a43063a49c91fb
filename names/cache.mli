(** Keeps the latest answer about each of the latest few executables. A cache that cannot be used is passed over. *)

type answer = { table : string; stale : string list }

(** The kept answer if it covers the request. Otherwise computes and keeps one that also covers what the kept one did,
    so that runs which differ a little soon need no reading. *)
val find_or_compute :
  directory:string -> executable:string -> fingerprint:Digest.t -> Request.t -> (Request.t -> answer) -> answer
