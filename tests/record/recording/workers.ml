(* Four processes that each keep 4 MB and then make garbage, in rounds that they all begin together. So each of them is
   alive, and writes, in both parts of a capped recording. They stop once the newer part has room for their last words,
   and the first prints all their ids. *)

let kept = ref []

let[@inline never] load () =
  for _ = 1 to 5000 do
    kept := Array.make 96 0 :: !kept
  done

let[@inline never] serve () =
  for _ = 1 to 10_000 do
    ignore (Sys.opaque_identity (Array.make 99 0))
  done

let min_rounds = 45
let roomy_bytes = 1_000_000
let send pipe = ignore (Unix.write_substring pipe "." 0 1)
let receive pipe = Unix.read pipe (Bytes.create 1) 0 1 = 1

type worker = { pid : int; orders : Unix.file_descr; reports : Unix.file_descr }

let fork_worker others _ =
  let orders_in, orders = Unix.pipe () and reports, reports_out = Unix.pipe () in
  match Unix.fork () with
  | 0 ->
      List.iter Unix.close (orders :: List.map (fun other -> other.orders) others);
      load ();
      while receive orders_in do
        serve ();
        send reports_out
      done;
      exit 0
  | pid ->
      Unix.close reports_out;
      { pid; orders; reports } :: others

let has_room () =
  match Unix.stat Sys.argv.(1) with
  | { st_size; _ } -> st_size < roomy_bytes
  | exception Unix.Unix_error (ENOENT, _, _) -> false

let rec run workers ~round =
  List.iter (fun worker -> send worker.orders) workers;
  serve ();
  List.iter (fun worker -> assert (receive worker.reports)) workers;
  if round < min_rounds || not (has_room ()) then run workers ~round:(round + 1)

let () =
  let workers = List.fold_left fork_worker [] [ 1; 2; 3 ] in
  load ();
  run workers ~round:1;
  List.iter (fun worker -> Unix.close worker.orders) workers;
  List.iter (fun worker -> ignore (Unix.waitpid [] worker.pid)) workers;
  List.iter (Printf.printf "%d\n") (Unix.getpid () :: List.map (fun worker -> worker.pid) workers)
