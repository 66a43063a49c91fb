val shown : int array
val add : int -> unit

module Narrowed : sig
  val size : unit -> int
end

val use_inner : unit -> int
