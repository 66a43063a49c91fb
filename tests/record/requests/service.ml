(* A service that holds 2,000 sessions, and then waits in the way that its first argument names. The second says what it
   does about SIGTERM and SIGINT. Where it waits for input, it ends at the first; an interrupted call is a failure. *)
external wait_holding_runtime : unit -> unit = "wait_holding_runtime"

type session = { number : int; token : Bytes.t }

let sessions : (int, session) Hashtbl.t = Hashtbl.create 16

let[@inline never] open_session number =
  let token = Bytes.make 1000 's' in
  Hashtbl.replace sessions number { number; token }

let say text = Printf.printf "%s\n%!" text
let ready () = say (Printf.sprintf "ready %d" (Unix.getpid ()))
let select () = ignore (Unix.select [ Unix.stdin ] [] [] (-1.))
let read () = ignore (Unix.read Unix.stdin (Bytes.create 1) 0 1)

let compute () =
  while true do
    ignore (Sys.opaque_identity (List.init 100 (fun number -> Some number)))
  done

(* C allocates nearly all of it, and collects before it has filled a block in. *)
let make_buffers () =
  while true do
    ignore (Sys.opaque_identity (Bigarray.(Array1.create char c_layout) 8000, Bytes.create 8000))
  done

let wait = function
  | "select" -> ready (); select ()
  | "read" -> ready (); read ()
  | "compute" -> ready (); compute ()
  | "buffers" -> ready (); make_buffers ()
  | "stuck" -> ready (); wait_holding_runtime ()
  | "idle-workers" ->
      let joins = List.init 2 (fun _ -> Parallel.spawn select) in
      ready ();
      select ();
      List.iter (fun join -> join ()) joins
  | "busy-worker" ->
      let join = Parallel.spawn compute in
      ready ();
      join ()
  | "ended-worker" ->
      Parallel.spawn ignore ();
      ready ();
      select ()
  | "fork" ->
      if Unix.fork () = 0 then (
        for number = 2001 to 3000 do open_session number done;
        ready ();
        select ();
        exit 0)
      else ignore (Unix.wait ())
  | "daemon" -> if Unix.fork () = 0 then (open_session 0; ready (); Unix.sleep 3600) else exit 0
  | other -> invalid_arg other

let handler = function
  | "exit" -> Sys.Signal_handle (fun _ -> say "handled"; exit 7)
  | "stay" -> Sys.Signal_handle (fun _ -> say "handled")
  | "ignore" -> Sys.Signal_ignore
  | "again" ->
      Sys.Signal_handle
        (fun signal ->
          say "handled";
          Sys.set_signal signal Sys.Signal_default;
          Unix.kill (Unix.getpid ()) signal)
  | other -> invalid_arg other

let rec wait_through_signals way =
  try wait way with Unix.Unix_error (EINTR, _, _) -> wait_through_signals way

let () =
  for number = 1 to 2000 do open_session number done;
  (match Sys.argv with
  | [| _; way; reaction |] ->
      List.iter (fun signal -> Sys.set_signal signal (handler reaction)) [ Sys.sigterm; Sys.sigint ];
      wait_through_signals way
  | _ -> wait Sys.argv.(1));
  say "done"
