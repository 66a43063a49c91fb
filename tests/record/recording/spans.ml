let work () =
  for _ = 1 to 2_000 do
    ignore (Sys.opaque_identity (Array.make 99 0))
  done

let request number =
  Holdfast.counter "served" number;
  Holdfast.span "request" (fun () ->
      Holdfast.span "parse" work;
      try Holdfast.span "fail" (fun () -> raise Exit) with Exit -> work ())

let minor_collections () = (Gc.quick_stat ()).minor_collections

let () =
  let before = minor_collections () in
  for number = 1 to 20 do
    request number
  done;
  (match Unix.fork () with
  | 0 ->
      Unix.chdir "/";
      request 0;
      Gc.minor ();
      Unix._exit 0
  | child -> ignore (Unix.waitpid [] child));
  print_int (minor_collections () - before)
