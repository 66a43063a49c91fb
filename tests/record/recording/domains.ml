(* Young blocks stored in a shared array are promoted by whichever domain scans
   that part of the remembered set, which is what misleads Memprof in 5.3.0. *)

let domains = 3
let blocks_each = 100_000
let shared = Array.make (domains * blocks_each) None

let[@inline never] fill domain =
  for i = 0 to blocks_each - 1 do
    shared.((i * domains) + domain) <- Some (Sys.opaque_identity i);
    ignore (Sys.opaque_identity (Array.make 20 0))
  done

let[@inline never] build_garbage () = List.init 200_000 (fun i -> Some i)

(* The garbage's domain sleeps through the mark, and so runs no callback. *)
let mark_while_blocked () =
  let built = Semaphore.Binary.make false in
  let marked = Semaphore.Binary.make false in
  let sleeper () =
    let garbage = build_garbage () in
    Gc.minor ();
    ignore (Sys.opaque_identity garbage);
    Semaphore.Binary.release built;
    Semaphore.Binary.acquire marked
  in
  let domain = Domain.spawn sleeper in
  Semaphore.Binary.acquire built;
  Holdfast.mark "blocked";
  Semaphore.Binary.release marked;
  Domain.join domain

let () =
  List.init domains (fun domain -> Domain.spawn (fun () -> fill domain))
  |> List.iter Domain.join;
  mark_while_blocked ();
  ignore (Sys.opaque_identity shared)
