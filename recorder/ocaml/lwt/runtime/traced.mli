(** Lwt, with the same types and behaviour, telling {!Promises} what it does. *)

include
  module type of Lwt
    with type 'a t = 'a Lwt.t
     and type 'a u = 'a Lwt.u
     and type 'a key = 'a Lwt.key
     and type 'a state = 'a Lwt.state
