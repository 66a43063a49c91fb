(* Keeps 4 MB from its start, then makes garbage for long enough to fill several
   parts of a capped recording. The argument is the number of forks that do the
   same. *)

let kept = ref []

let[@inline never] load () =
  for _ = 1 to 5000 do
    kept := Array.make 96 0 :: !kept
  done

let[@inline never] serve () =
  for _ = 1 to 150_000 do
    ignore (Sys.opaque_identity (Array.make 99 0))
  done

let work () =
  load ();
  for _ = 1 to 3 do
    Holdfast.span "round" serve
  done

let fork_worker _ =
  match Unix.fork () with
  | 0 ->
      work ();
      exit 0
  | pid -> pid

let () =
  let workers = List.init (int_of_string Sys.argv.(1)) fork_worker in
  work ();
  List.iter (fun pid -> ignore (Unix.waitpid [] pid)) workers
