(** Records a program's memory for the [holdfast] command.

    Linking this library is all the set-up. The program records when it runs
    under [holdfast run], when the variable [HOLDFAST] names a file, or after
    {!start}. At other times these functions do nothing.

    Trouble with a recording, such as a full disk, raises no exception: one
    line goes to standard error and the program runs on. Any thread or domain
    may call any function. *)

val mark : string -> unit
(** [mark name] names this moment, for [holdfast top --at name].

    It first collects all garbage, so that what is live at the mark is exact.
    That takes about as long as [Gc.full_major]; [--no-collect] turns it off. *)

val snapshot : string -> unit
(** [snapshot name] records every reachable block and what holds it, for
    [holdfast heap --at name]. It needs native code. *)

val keep_contents : bool -> unit
(** [keep_contents true] makes later snapshots keep the program's values, as
    [holdfast run --contents] does, and the recording readable by its owner
    alone. [keep_contents false] keeps them out, whatever was asked for.

    The choice holds for this process and its forks, also if it is made before
    a recording begins. *)

val span : string -> (unit -> 'a) -> 'a
(** [span name work] runs [work], and shows on the timeline when it began and
    when it returned or raised. Spans nest. *)

val counter : string -> int -> unit
(** [counter name value] adds a point to the timeline's curve [name]. *)

val start :
  ?rate:float ->
  ?snapshots:[ `Peak | `Exit | `Every of float ] list ->
  ?collect:bool ->
  ?timeline:bool ->
  string ->
  unit
(** [start path] records to [path] until {!stop} or the end of the program. A
    file that is there already is renamed. If a recording is under way, that
    one goes on instead.

    The options default to [HOLDFAST_RATE] and its kin, and without those to
    the values below. On OCaml 5, call it before spawning the domains that it
    should cover.

    @param rate samples per allocated word, up to [1.], or [0.] for none; [1e-4].
    @param snapshots when to take them, with an interval in seconds; [[`Peak]].
    @param collect whether a mark and the end collect garbage first; [true].
    @param timeline whether to record the GC and tasks over time; [false].
    @raise Invalid_argument if the path, the rate or an interval is invalid. *)

val stop : unit -> unit
(** Ends the recording as the end of the program would, however it began. *)

val is_recording : unit -> bool
(** Lets a program skip building a name that nothing would use. *)
