(** Names the promises that a call of Lwt waits for, in case they come from code that is not instrumented. A name is the
    function that gave the promise, or else the variable that holds it. [""] is unknown. *)

open Ppxlib

type variables = (string * string) list
(** The variables in scope, the innermost first, each with the name of the promise that it was bound to. *)

type t = {
  awaited : string list;  (** one for each promise that is waited for, or one for all *)
  returned : string;  (** for a promise that a callback returns *)
}

val is_lwt_call : longident -> bool
(** Whether the function is one of Lwt's that take a site. *)

val of_promise : variables -> expression -> string

val of_callbacks : expression list -> string
(** For what any of these functions returns. *)

val of_body : expression -> string
(** For what a continuation with this body returns. *)

val of_call : variables -> longident -> expression list -> t
