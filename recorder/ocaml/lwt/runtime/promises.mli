(** Follows pending promises, and writes what happens to them to the timeline.

    A promise is followed from when instrumented code creates it or first waits for it. Its record lives in the promise
    itself, so nothing is kept alive and no table is searched. One that is born resolved costs nothing and is not drawn. *)

type site = string * string * int * string list * string
(** The enclosing function, the file and the line. Then names, in case a promise is not followed yet: one for each that is
    waited for or one for all, and one for what a callback returns. [""] is unknown. *)

external is_on : unit -> bool = "holdfast_lwt_is_on" [@@noalloc]

val set_site : site -> unit

val take_site : unit -> site
(** The site of the call that is being made. It is forgotten, so that a call without one does not inherit it. *)

val is_pending : 'a Lwt.t -> bool

type any

val any : 'a Lwt.t -> any

val created : string -> site -> any list -> 'a Lwt.t -> 'a Lwt.t
(** [created kind site sources promise] follows a new promise whose outcome depends on the sources. *)

type continuation = { continue : 'a 'b. ('a -> 'b Lwt.t) -> 'a -> 'b Lwt.t; map : 'a 'b. ('a -> 'b) -> 'a -> 'b }

val chained : string -> site -> 'a Lwt.t -> (continuation -> 'b Lwt.t) -> 'b Lwt.t
(** [chained kind site source make] follows the promise that [make] chains to the pending source. [make] passes its
    callbacks through the continuation, so that they run as that promise. *)

val watched : string -> site -> 'a Lwt.t -> (continuation -> unit) -> unit
(** The same for callbacks that give no promise, which are drawn as one. *)

type enclosure = { call : 'a 'b. ('a -> 'b Lwt.t) -> 'a -> 'b Lwt.t }

val enclosing : string -> site -> ?resource:Obj.t -> (enclosure -> 'a Lwt.t) -> 'a Lwt.t
(** [enclosing kind site make] follows the promise of a library's function. [make] has it call its callbacks through the
    enclosure, so that it waits for their promises. With [resource], it first queues for that, and a callback holds it. *)

val release : Obj.t -> unit
(** The running promise is about to wake whoever queues for the resource. *)

val resolving : 'a Lwt.u -> exn option -> unit
(** Call it just before the resolver is used. *)

val label : site -> string -> 'a Lwt.t -> unit

val sleep : unit -> unit
(** The main loop may block now. The sleep lasts until {!wake} or the next event. *)

val wake : unit -> unit
