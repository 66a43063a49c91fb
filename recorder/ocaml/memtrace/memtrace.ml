(* Traces are numbered from 1, and 0 is none. *)
type tracer = int

external active_tracer : unit -> tracer = "holdfast_memtrace_active"

external start : filename:string -> rate:float -> context:string -> gc_settings:string -> tracer
  = "holdfast_memtrace_start"

external stop : unit -> unit = "holdfast_memtrace_stop"
external forget_request : unit -> unit = "holdfast_memtrace_forget_request"

module External = struct
  type token = int

  external record : Printexc.raw_backtrace_entry array -> words:int -> samples:int -> token
    = "holdfast_memtrace_external_alloc"

  external free : token -> unit = "holdfast_memtrace_external_free"
  external seed : unit -> int = "holdfast_memtrace_external_seed"

  type sampler = { rate : float; random : Random.State.t }

  let word_bytes = Sys.word_size / 8
  let sampler = ref None
  let bytes_to_next_sample = ref max_int

  (* Each word is sampled independently, so the distance between samples is geometric. *)
  let draw_bytes { rate; random } =
    let words = log (1. -. Random.State.float random 1.) /. log1p (-.rate) in
    let most_words = max_int / word_bytes / 2 in
    word_bytes * if words < float most_words then 1 + truncate words else most_words

  let start rate =
    let fresh = { rate; random = Random.State.make [| seed () |] } in
    sampler := Some fresh;
    bytes_to_next_sample := draw_bytes fresh

  let stop () = sampler := None

  let count_samples sampler =
    let rec count samples remaining =
      if remaining <= 0 then count (samples + 1) (remaining + draw_bytes sampler)
      else begin
        bytes_to_next_sample := remaining;
        samples
      end
    in
    count 0 !bytes_to_next_sample

  (* [alloc] ends in a tail call to this function, whose frame is thus the only one to leave out. *)
  let[@inline never] sample bytes =
    match !sampler with
    | None ->
      bytes_to_next_sample := max_int;
      None
    | Some sampler ->
      let samples = count_samples sampler in
      let stack = Printexc.raw_backtrace_entries (Printexc.get_callstack max_int) in
      let callers = if stack = [||] then stack else Array.sub stack 1 (Array.length stack - 1) in
      let words = (bytes + word_bytes - 1) / word_bytes in
      let token = if samples > 0 then record callers ~words ~samples else 0 in
      if token = 0 then None else Some token

  let[@inline never] alloc ~bytes =
    let remaining = !bytes_to_next_sample - bytes in
    bytes_to_next_sample := remaining;
    if remaining <= 0 && bytes > 0 then sample bytes else None
end

let default_sampling_rate = 1e-6

let stop_tracing tracer =
  if tracer = active_tracer () then begin
    External.stop ();
    stop ()
  end

let start_tracing ~context ~sampling_rate ~filename =
  if not (sampling_rate > 0. && sampling_rate <= 1.) then
    invalid_arg "Memtrace: the sampling rate must be above 0 and at most 1";
  if active_tracer () <> 0 then failwith "Memtrace: this process is being traced already";
  (* A forked child has no trace, but still samples for its parent's. *)
  stop ();
  let context = Option.value context ~default:"" in
  let tracer = start ~filename ~rate:sampling_rate ~context ~gc_settings:(Sys.runtime_parameters ()) in
  External.start sampling_rate;
  tracer

let variable name = match Sys.getenv_opt name with Some "" -> None | setting -> setting

let requested_rate ~default =
  match Option.map float_of_string_opt (variable "MEMTRACE_RATE") with
  | None -> default
  | Some (Some rate) -> rate
  | Some None -> invalid_arg "Memtrace: MEMTRACE_RATE is not a number"

let trace_if_requested ?context ?(sampling_rate = default_sampling_rate) () =
  match variable "MEMTRACE" with
  | None -> ()
  | Some filename ->
    forget_request ();
    let sampling_rate = requested_rate ~default:sampling_rate in
    ignore (start_tracing ~context ~sampling_rate ~filename : tracer)

let () = at_exit (fun () -> stop_tracing (active_tracer ()))
