(* One domain asks for minor collections all the time, so that some fall inside
   Memprof's preparation of a callback in the other. *)

let[@inline never] allocate () =
  for _ = 1 to 30_000 do
    ignore (Sys.opaque_identity (Array.make 300 0))
  done

let () =
  let stop = Atomic.make false in
  let deadline = Unix.gettimeofday () +. 2. in
  let collect () =
    while (not (Atomic.get stop)) && Unix.gettimeofday () < deadline do
      Gc.minor ()
    done
  in
  let collector = Domain.spawn collect in
  allocate ();
  Atomic.set stop true;
  Domain.join collector
