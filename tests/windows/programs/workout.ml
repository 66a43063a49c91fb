(* Does what its first argument says, for the tests of recording. *)

let kept = ref []
let[@inline never] keep count = for _ = 1 to count do kept := Bytes.create 1000 :: !kept done
let[@inline never] in_thread () = kept := Bytes.create 50_000 :: !kept
let[@inline never] in_child () = Sys.opaque_identity (Bytes.create 30_000) |> ignore

let phases () =
  keep 100;
  Holdfast.mark "données";
  Thread.join (Thread.create in_thread ());
  Holdfast.snapshot "both";
  kept := [];
  Holdfast.mark "dropped"

let children () =
  let start _ =
    Unix.create_process Sys.executable_name [| "workout"; "child" |] Unix.stdin Unix.stdout Unix.stderr
  in
  List.iter (fun child -> ignore (Unix.waitpid [] child)) (List.init 4 start);
  exit 7

(* Each mark is a write of its own, so that the children's appends meet. *)
let child () =
  for _ = 1 to 50 do
    in_child ();
    Holdfast.mark "step"
  done

let wait () =
  keep 100;
  Holdfast.mark "waiting";
  close_out (open_out "ready");
  while not (Sys.file_exists "done") do
    Unix.sleepf 0.02
  done

let () =
  match Sys.argv.(1) with
  | "phases" -> phases ()
  | "children" -> children ()
  | "child" -> child ()
  | "wait" -> wait ()
  | "handle-ctrl-c" -> (
      Sys.catch_break true;
      try wait () with Sys.Break -> exit 9)
  | other -> invalid_arg other
