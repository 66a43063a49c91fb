(** The tracing interface of memtrace, recorded by holdfast.

    A program that calls [Memtrace.trace_if_requested] needs no other change than to link
    [holdfast.memtrace] in place of [memtrace]. Its traces are in memtrace's format 2, which both
    holdfast and memtrace's own tools read. *)

(** If the variable [MEMTRACE] names a file, traces to it until the program exits. The variable is
    then emptied, so that programs started by this one are not traced.

    [context] is a label to keep in the trace. The share of allocated words that is sampled is
    [MEMTRACE_RATE], else [sampling_rate], else {!default_sampling_rate}.

    Raises what {!start_tracing} raises. *)
val trace_if_requested : ?context:string -> ?sampling_rate:float -> unit -> unit

type tracer

(** Traces to [filename] until {!stop_tracing} or the program's exit. If that file already has
    contents, it is first renamed, with a message on standard error. On a runtime that cannot
    sample, a message says so and the trace stays empty.

    @raise Invalid_argument if the file cannot be opened, or the rate is not above 0 and at most 1.
    @raise Failure if this process is being traced already. *)
val start_tracing : context:string option -> sampling_rate:float -> filename:string -> tracer

(** Finishes the trace. Does nothing if it is finished. *)
val stop_tracing : tracer -> unit

(** One word in a million. *)
val default_sampling_rate : float

(** Memory outside the OCaml heap, sampled at the same rate. *)
module External : sig
  type token [@@immediate]

  (** Reports an allocation. The result is a token only if it was sampled. *)
  val alloc : bytes:int -> token option

  (** Reports that a sampled allocation was freed. *)
  val free : token -> unit
end
