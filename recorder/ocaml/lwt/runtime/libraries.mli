(** Traces the functions of Lwt's libraries that wait for callbacks or for a resource. Each takes the function's name, the
    site and the function itself, and has that function's type and behaviour. *)

type 'a traced := string -> Promises.site -> 'a -> 'a

val each : (('a -> 'b Lwt.t) -> 'items -> 'c Lwt.t) traced
val each_numbered : (('number -> 'a -> 'b Lwt.t) -> 'items -> 'c Lwt.t) traced
val fold : (('a -> 'b -> 'c Lwt.t) -> 'first -> 'second -> 'd Lwt.t) traced
val within : ('limit -> ('a -> 'b Lwt.t) -> 'c Lwt.t) traced
val holding : ('resource -> ('a -> 'b Lwt.t) -> 'c Lwt.t) traced
val acquiring : ('resource -> 'a Lwt.t) traced
val releasing : ('resource -> 'a) -> 'resource -> 'a
