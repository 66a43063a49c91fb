(* Prints what the runtime itself counts just before a snapshot. Bytecode keeps a variable while it is in scope. *)
module Names = Map.Make (String)

let unshared = List.init 5000 (fun index -> (string_of_int index, float_of_int index, Some (Int64.of_int index)))

let names =
  List.fold_left
    (fun names index -> Names.add (string_of_int index) (lazy (index + 1), fun () -> index) names)
    Names.empty (List.init 3000 Fun.id)

let large = (Array.make 128 names, Bytes.create 100_000, Array.make 5000 1.5)
let counter = object val mutable count = [ 0 ] method add = count <- 1 :: count end
let live = Array.make 2 0
let young = ref []
let cell index = Some index

let () =
  counter#add;
  Gc.full_major ();
  Gc.full_major ();
  (let statistics = Gc.stat () in
   live.(0) <- statistics.live_words;
   live.(1) <- statistics.live_blocks);
  Holdfast.snapshot "collected";
  for index = 1 to 100 do
    young := cell index :: !young
  done;
  Holdfast.snapshot "young";
  Printf.printf {|{"liveWords": %d, "liveBlocks": %d}|} live.(0) live.(1)
