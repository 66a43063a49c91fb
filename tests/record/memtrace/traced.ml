(* Uses all of the Memtrace interface. The argument chooses what it does. *)
let kept = ref []

(* Each leaves 1,000,000 words live, in blocks of 100. *)
let[@inline never] keep () =
  for _ = 1 to 10_000 do
    kept := Array.make 96 0 :: !kept
  done

let[@inline never] keep_in_child () =
  for _ = 1 to 10_000 do
    kept := Array.make 96 1 :: !kept
  done

let[@inline never] churn () =
  for _ = 1 to 40_000 do
    ignore (Sys.opaque_identity (Array.make 99 0))
  done

let word_bytes = Sys.word_size / 8

let[@inline never] keep_outside () =
  for _ = 1 to 1000 do
    ignore (Memtrace.External.alloc ~bytes:(2000 * word_bytes))
  done

let[@inline never] churn_outside () =
  for _ = 1 to 100_000 do
    Option.iter Memtrace.External.free (Memtrace.External.alloc ~bytes:(30 * word_bytes))
  done

let work () =
  keep ();
  churn ();
  keep_outside ();
  churn_outside ();
  Gc.full_major ()

let start filename = Memtrace.start_tracing ~context:None ~sampling_rate:1e-3 ~filename

let print_outcome action =
  print_endline
    (match action () with
    | (_ : Memtrace.tracer) -> "started"
    | exception error -> Printexc.to_string error)

let by_hand () =
  print_outcome (fun () -> start "no-such-directory/trace.ctf");
  print_outcome (fun () -> Memtrace.start_tracing ~context:None ~sampling_rate:nan ~filename:"never.ctf");
  let first = start "first.ctf" in
  print_outcome (fun () -> start "never.ctf");
  keep ();
  let token = Memtrace.External.alloc ~bytes:1_000_000 in
  Memtrace.stop_tracing first;
  assert (Memtrace.External.alloc ~bytes:1_000_000 = None);
  ignore (start "second.ctf");
  Memtrace.stop_tracing first;
  kept := [];
  churn ();
  Option.iter Memtrace.External.free token;
  Gc.full_major ()

let fork () =
  keep ();
  match Unix.fork () with
  | 0 ->
    keep_in_child ();
    ignore (start "child.ctf");
    keep_in_child ()
  | child ->
    ignore (Unix.waitpid [] child);
    ignore (Sys.command "echo \"MEMTRACE=$MEMTRACE\"")

let wait_to_be_killed () =
  keep ();
  print_endline "ready";
  Unix.sleep 300

let () =
  Memtrace.trace_if_requested ~context:"a label" ~sampling_rate:1e-3 ();
  match Sys.argv.(1) with
  | "work" -> work ()
  | "by-hand" -> by_hand ()
  | "fork" -> fork ()
  | "wait" -> wait_to_be_killed ()
  | _ -> exit 2
