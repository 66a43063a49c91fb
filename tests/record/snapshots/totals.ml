(* Prints what the runtime itself counts just before a snapshot. Exactly three blocks have more than 127 fields. *)
module Names = Map.Make (String)

let rec upto count indices = if count = 0 then indices else upto (count - 1) (count :: indices)

let unshared =
  List.rev_map (fun index -> (string_of_int index, float_of_int index, Some (Int64.of_int index))) (upto 5000 [])

let names =
  List.fold_left
    (fun names index -> Names.add (string_of_int index) (lazy (index + 1), fun () -> index) names)
    Names.empty (upto 3000 [])

let large = (Array.make 128 names, Bytes.create 100_000, Array.make 5000 1.5)
let young = ref []
let[@inline never] cell index = Some index (* cell *)

(* At the top level, flambda would make each local variable a global. *)
let[@inline never] main () =
  let reachable = Obj.reachable_words (Obj.repr unshared) in
  Gc.full_major ();
  Gc.full_major ();
  let statistics = Gc.stat () in
  (* Read at once, so that the record is garbage by the snapshot. *)
  let live_words = Sys.opaque_identity statistics.live_words in
  let live_blocks = Sys.opaque_identity statistics.live_blocks in
  Holdfast.snapshot "collected";
  for index = 1 to 100 do
    young := cell index :: !young
  done;
  Holdfast.snapshot "young";
  Printf.printf {|{"reachable": %d, "liveWords": %d, "liveBlocks": %d}|} reachable live_words live_blocks

let () = main ()
