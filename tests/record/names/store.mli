type session

val fill : unit -> unit
val same : 'a -> 'a
val table : (int, session) Hashtbl.t

module Alias = List
