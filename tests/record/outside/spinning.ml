(* Workers that never wait. Each holds a list of 10,000 cells, mostly in a register alone, and keeps rebuilding it. *)

let stop = Atomic.make false

let rec reverse reversed = function
  | [] -> reversed
  | head :: tail -> reverse (head :: reversed) tail

let[@inline never] work () =
  let outer = Array.make 7000 0 in
  let cells = ref (List.init 10_000 Fun.id) in
  ignore (Unix.write_substring Unix.stdout "." 0 1);
  while not (Atomic.get stop) do
    cells := reverse [] !cells
  done;
  assert (List.length !cells = 10_000);
  ignore (Sys.opaque_identity outer)

let () =
  let joins = List.init 2 (fun _ -> Parallel.spawn work) in
  ignore (Unix.read Unix.stdin (Bytes.create 1) 0 1);
  Atomic.set stop true;
  List.iter (fun join -> join ()) joins;
  print_endline "done"
