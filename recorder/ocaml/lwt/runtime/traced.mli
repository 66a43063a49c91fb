(** Lwt, with the same types and behaviour, telling {!Promises} what it does. *)

include module type of struct
    include Lwt
  end
  with module Infix := Lwt.Infix
   and module Syntax := Lwt.Syntax
   and module Let_syntax := Lwt.Let_syntax

module Infix : module type of Lwt.Infix
module Syntax : module type of Lwt.Syntax
module Let_syntax : module type of Lwt.Let_syntax
