(* Four domains with three threads each churn the heap, and take 100 snapshots among them. *)
let anchor = Array.init 10_000 (fun index -> ref index)
let remaining = Atomic.make 100
let shared = Array.make 512 []
let weak = Weak.create 512

let churn round =
  let slot = round * 7919 land 511 in
  let cells = List.init (round land 127) (fun index -> (index, string_of_int round)) in
  shared.(slot) <- cells;
  Weak.set weak slot (Some cells);
  if round land 15 = 0 then Gc.finalise (fun _ -> shared.(slot) <- []) (ref round);
  if round land 63 = 0 then ignore (Sys.opaque_identity Bigarray.(Array1.create char c_layout 5000));
  if round land 31 = 0 then Thread.yield ();
  if round mod 101 = 0 && Atomic.fetch_and_add remaining (-1) > 0 then Holdfast.snapshot "busy"

let work () =
  let round = ref 0 in
  while Atomic.get remaining > 0 do
    Tasks.interleave 5 (fun pause ->
        let held = Array.make 20 !round in
        pause ();
        incr round;
        churn !round;
        ignore (Sys.opaque_identity held))
  done

let () =
  Tasks.on_four_domains
    ~finished:(fun () -> Atomic.get remaining <= 0)
    (fun () -> List.iter Thread.join (List.init 3 (fun _ -> Thread.create work ())));
  print_int (Array.fold_left (fun sum cell -> sum + !cell) 0 anchor)
