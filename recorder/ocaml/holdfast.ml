type schedule = { at_peak : bool; at_exit : bool; interval : float }

external initialise : is_native:bool -> unit = "holdfast_ml_initialise"
external is_recording : unit -> bool = "holdfast_ml_is_recording" [@@noalloc]

external start_recording :
  string ->
  float option ->
  schedule option ->
  collect:bool option ->
  timeline:bool option ->
  unit = "holdfast_ml_start"

external set_contents : bool -> unit = "holdfast_ml_keep_contents"
external stop_recording : unit -> unit = "holdfast_ml_stop"
external record_exit : unit -> unit = "holdfast_ml_at_exit"
external prepare_cpu : unit -> bool = "holdfast_ml_prepare_cpu"
external start_cpu : unit -> unit = "holdfast_ml_start_cpu"
external sample_cpu : int -> unit = "holdfast_ml_sample_cpu"
external begin_span : string -> int = "holdfast_ml_begin_span" [@@noalloc]

external end_span : string -> task:int -> unit = "holdfast_ml_end_span"
  [@@noalloc]

external record_counter : string -> int -> unit = "holdfast_ml_counter"
  [@@noalloc]

external record_mark : string -> unit = "holdfast_ml_mark"
external record_snapshot : string -> unit = "holdfast_ml_snapshot"

external on_allocation : Gc.Memprof.allocation -> major:bool -> int
  = "holdfast_ml_on_allocation"

external on_promotion : int -> int = "holdfast_ml_on_promotion"
external on_collection : int -> major:bool -> unit = "holdfast_ml_on_collection"

let follow id = if id = 0 then None else Some id

let tracker : (int, int) Gc.Memprof.tracker =
  {
    alloc_minor = (fun block -> follow (on_allocation block ~major:false));
    alloc_major = (fun block -> follow (on_allocation block ~major:true));
    promote = (fun id -> follow (on_promotion id));
    dealloc_minor = (fun id -> on_collection id ~major:false);
    dealloc_major = (fun id -> on_collection id ~major:true);
  }

(* Bytecode reads its debug information into the heap on first use, which must
   not be inside a callback. *)
let read_debug_information () =
  ignore (Printexc.backtrace_slots (Printexc.get_callstack 1))

let start_memprof sampling_rate callstack_size =
  match Gc.Memprof.start ~sampling_rate ~callstack_size tracker with
  | _ -> true
  | exception Failure _ -> false

let mark name = if is_recording () then record_mark name
let snapshot name = if is_recording () then record_snapshot name
let counter name value = if is_recording () then record_counter name value
let keep_contents keeps = set_contents keeps
let stop () = stop_recording ()

let span name work =
  if not (is_recording ()) then work ()
  else
    let task = begin_span name in
    match work () with
    | result ->
        end_span name ~task;
        result
    | exception failure ->
        end_span name ~task;
        raise failure

let add_trigger schedule = function
  | `Peak -> { schedule with at_peak = true }
  | `Exit -> { schedule with at_exit = true }
  | `Every interval when interval >= 1e-9 && interval <= 1e9 ->
      { schedule with interval }
  | `Every _ -> invalid_arg "Holdfast.start: an interval must be positive"

let check_rate rate =
  if not (rate = 0. || (rate >= 1e-9 && rate <= 1.)) then
    invalid_arg "Holdfast.start: the rate must be 0, or from 1e-9 to 1"

(* Only the runtime keeps the handler: the system's own action is put back. *)
let sample_cpu_if_asked () =
  if prepare_cpu () then (
    Sys.set_signal Sys.sigurg (Signal_handle sample_cpu);
    start_cpu ())

let start ?rate ?snapshots ?collect ?timeline path =
  if path = "" || String.contains path '\000' then
    invalid_arg "Holdfast.start: not a file name";
  Option.iter check_rate rate;
  let never = { at_peak = false; at_exit = false; interval = 0. } in
  let schedule = Option.map (List.fold_left add_trigger never) snapshots in
  start_recording path rate schedule ~collect ~timeline;
  sample_cpu_if_asked ()

let () =
  Callback.register "Holdfast.read_debug_information" read_debug_information;
  Callback.register "Holdfast.start_memprof" start_memprof;
  Callback.register "Holdfast.stop_memprof" Gc.Memprof.stop;
  at_exit record_exit;
  initialise ~is_native:(Sys.backend_type = Native);
  sample_cpu_if_asked ()
