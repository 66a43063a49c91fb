(* Domains and threads that use all of the library at once, while domains come and go. They stop when the standard input
   ends. *)

let is_over = Atomic.make false
let kept = Array.make 64 []

let step round =
  kept.(round land 63) <- List.init 200 string_of_int;
  Holdfast.span "step" (fun () -> Holdfast.counter "round" round);
  if round mod 7 = 0 then ignore (Sys.opaque_identity Bigarray.(Array1.sub (Array1.create char c_layout 50_000) 0 9));
  if round mod 11 = 0 then Thread.yield ();
  if round mod 301 = 0 then Holdfast.mark "mark";
  if round mod 503 = 0 then Holdfast.snapshot "snapshot"

let next_round = Atomic.make 1

let work () =
  for _ = 1 to 100 do
    step (Atomic.fetch_and_add next_round 1)
  done

let in_threads () = List.iter Thread.join (List.init 2 (fun _ -> Thread.create work ()))

let () =
  let listen () =
    ignore (Unix.read Unix.stdin (Bytes.create 1) 0 1);
    Atomic.set is_over true
  in
  let listener = Thread.create listen () in
  while not (Atomic.get is_over) do
    List.iter (fun join -> join ()) (List.init 3 (fun _ -> Parallel.spawn in_threads));
    Printf.printf "%d\n%!" (Atomic.get next_round)
  done;
  Thread.join listener;
  print_endline "done"
