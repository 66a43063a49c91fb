(* Keeps 4 MB from its start, then makes garbage for long enough to fill several
   parts of a capped recording. *)

let kept = ref []

let[@inline never] load () =
  for _ = 1 to 5000 do
    kept := Array.make 96 0 :: !kept
  done

let[@inline never] serve () =
  for _ = 1 to 150_000 do
    ignore (Sys.opaque_identity (Array.make 99 0))
  done

let () =
  load ();
  for _ = 1 to 3 do
    Holdfast.span "round" serve
  done
