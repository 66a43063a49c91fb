(* The first argument chooses a case. The tests look for these functions by
   name, so none may be inlined. *)

external make_garbage : int -> unit = "make_garbage"
external exit_from_c : int -> unit = "exit_from_c"
external exit_without_runtime : int -> unit = "exit_from_c" [@@noalloc]
external new_namespaces : with_process_ids:bool -> int = "new_namespaces"
external forbid_perf_events : unit -> unit = "forbid_perf_events"
external forbid_sockets : unit -> unit = "forbid_sockets"

let use value = ignore (Sys.opaque_identity value)
let kept = ref [||]

(* A cell is 10 words with its slot. *)
let[@inline never] cells megabytes =
  Array.init (megabytes * 12_500) (fun index -> Array.make 8 index)

let keep megabytes = kept := cells megabytes

let compute seconds =
  let start = Sys.time () in
  while Sys.time () -. start < seconds do
    use (List.init 100 Fun.id)
  done

let wait_for pid =
  match snd (Unix.waitpid [] pid) with
  | WEXITED status -> Printf.printf "worker: exit %d\n" status
  | WSIGNALED _ | WSTOPPED _ -> print_endline "worker: signal"

let in_fork body =
  flush stdout;
  match Unix.fork () with
  | 0 ->
      body ();
      exit 0
  | pid -> wait_for pid

(* It grows too fast for the budget to follow, and is gone before the end. *)
let[@inline never] lasting_peak pass_a_second =
  let peak = cells 60 in
  pass_a_second ();
  use peak

let spin () =
  let start = Unix.gettimeofday () in
  while Unix.gettimeofday () -. start < 1. do
    use (List.init 100 Fun.id);
    Unix.sleepf 0.002
  done

let[@inline never] load text : int array array = Marshal.from_string text 0

let read_file path =
  let channel = open_in_bin path in
  really_input_string channel (in_channel_length channel)

let write_cells path =
  let channel = open_out_bin path in
  output_value channel (cells 8);
  close_out channel

let rec descend depth bottom =
  if depth = 0 then (
    bottom ();
    0)
  else 1 + descend (depth - 1) bottom

let[@inline never] first_caller () = 1 + descend 20_000 (fun () -> keep 2)
let[@inline never] second_caller () = 2 + descend 20_000 (fun () -> keep 6)

let daemon () =
  let started, starting = Unix.pipe () in
  if Unix.fork () > 0 then (
    Unix.close starting;
    ignore (Unix.wait (), Unix.read started (Bytes.create 1) 0 1);
    exit 0);
  ignore (Unix.setsid ());
  if Unix.fork () > 0 then exit 0;
  List.iter Unix.close [ starting; Unix.stdout; Unix.stderr ];
  for _ = 1 to 6000 do
    if Sys.file_exists "stop" then exit 0;
    Unix.sleepf 0.01
  done

let wait_for_signal () =
  let signals = Sys.[ sighup; sigterm; sigurg ] in
  ignore (Thread.sigmask SIG_BLOCK signals);
  compute 0.03;
  let send () =
    Thread.delay 0.05;
    Unix.kill (Unix.getpid ()) Sys.sigterm
  in
  ignore (Thread.create send ());
  print_string
    (if Thread.wait_signal signals = Sys.sigterm then "SIGTERM" else "another")

let print_peak_address_space () =
  let status = open_in "/proc/self/status" in
  let rec find () =
    let line = input_line status in
    if String.starts_with ~prefix:"VmPeak:" line then
      Scanf.sscanf line "VmPeak: %d" print_int
    else find ()
  in
  find ()

let () =
  match List.tl (Array.to_list Sys.argv) with
  | [ "keep"; megabytes ] -> keep (int_of_string megabytes)
  | [ "compute" ] -> compute 0.1
  | [ "sleeping-peak" ] -> lasting_peak (fun () -> Unix.sleepf 1.)
  | [ "busy-peak" ] -> lasting_peak spin
  | [ "write"; path ] -> write_cells path
  | [ "load"; path ] ->
      keep 1;
      let text = read_file path in
      Unix.sleepf 0.1;
      let loaded = load text in
      use (ref loaded)
  | [ "temporaries" ] ->
      use (descend 50 (fun () -> make_garbage 2_000_000));
      use (ref 0)
  | [ "recursions" ] ->
      for _ = 1 to 3 do
        use (first_caller () + second_caller ())
      done
  | [ "garbage-at-end" ] ->
      use (cells 8);
      keep 4
  | [ "c-exit" ] ->
      keep 1;
      exit_from_c 0
  | [ "unsound-c-exit" ] -> exit_without_runtime 0
  | [ "exec" ] ->
      keep 1;
      Unix.execv "/bin/sh" [| "sh"; "-c"; "" |]
  | [ "main-thread-exit" ] ->
      let late () =
        Thread.delay 0.05;
        keep 1
      in
      ignore (Thread.create late ());
      (Thread.exit [@alert "-deprecated"]) ()
  | [ "daemon" ] -> daemon ()
  | [ "times" ] ->
      keep 20;
      let times = Unix.times () in
      print_float (times.tms_cutime +. times.tms_cstime)
  | [ "user-namespace" ] -> print_int (new_namespaces ~with_process_ids:false)
  | [ "process-namespace" ] ->
      if new_namespaces ~with_process_ids:true = 0 then (
        keep 4;
        in_fork (fun () -> print_int (Unix.getpid ())))
  | [ "wait-for-signal" ] -> wait_for_signal ()
  | [ "address-space" ] ->
      keep 20;
      print_peak_address_space ()
  | "without-perf-events" :: command ->
      forbid_perf_events ();
      Unix.execv (List.hd command) (Array.of_list command)
  | "without-sockets" :: command ->
      forbid_sockets ();
      Unix.execv (List.hd command) (Array.of_list command)
  | [ "thread-without-perf-events" ] ->
      forbid_perf_events ();
      Thread.join (Thread.create compute 0.05)
  | "unprivileged-worker" :: root ->
      List.iter Unix.chroot root;
      Unix.setgid 65534;
      Unix.setuid 65534;
      in_fork (fun () -> keep 4)
  | [ "collections" ] ->
      for _ = 1 to 3000 do
        use (List.init 100 Fun.id);
        Gc.minor ()
      done;
      print_string "ok"
  | _ -> invalid_arg "no such case"
