(* Prints what a program could notice of its snapshots. *)
external refuse_clones : unit -> unit = "refuse_clones"
external refused_clones : unit -> int = "refused_clones"

let signals = ref 0
let data = List.init 10_000 string_of_int
let digest () = Digest.string (Marshal.to_string data [])

let has_child () =
  match Unix.waitpid [ WNOHANG ] (-1) with
  | _ -> true
  | exception Unix.Unix_error (ECHILD, _, _) -> false

let () =
  if Array.length Sys.argv > 1 then refuse_clones ();
  Sys.set_signal Sys.sigchld (Signal_handle (fun _ -> incr signals));
  let before = digest () in
  Gc.full_major ();
  let collections = (Gc.quick_stat ()).minor_collections in
  let saw_child = ref false in
  (* Only a few writers run at once, so some have ended by the last of these. *)
  for _ = 1 to 8 do
    Holdfast.snapshot "again";
    if has_child () then saw_child := true
  done;
  let collections = (Gc.quick_stat ()).minor_collections - collections in
  Printf.printf {|{"collections": %d, "changed": %b, "sawChild": %b, "signals": %d, "refused": %d}|} collections
    (digest () <> before) !saw_child !signals (refused_clones ())
