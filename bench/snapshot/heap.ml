(* Builds a heap of about N blocks, and prints the seconds that a snapshot and the runtime's own walks of it take. *)
type tree = Leaf | Node of tree * tree

let rec tree size = if size = 0 then Leaf else Node (tree (size / 2), tree (size - 1 - (size / 2)))

let table size =
  let table = Hashtbl.create 16 in
  for key = 1 to size / 2 do
    Hashtbl.add table key (ref key)
  done;
  table

let data =
  let size = int_of_string Sys.argv.(2) in
  if Sys.argv.(1) = "tree" then Obj.repr (tree size) else Obj.repr (table size)

let processor_time = Sys.time

let seconds clock action =
  let start = clock () in
  action ();
  clock () -. start

let () =
  Gc.full_major ();
  let full_major = seconds processor_time Gc.full_major in
  let pause = ref 0. in
  (* No account of this process has the time of the copy that writes, but stopping waits for it. *)
  let capture =
    seconds Unix.gettimeofday (fun () ->
        pause := seconds Unix.gettimeofday (fun () -> Holdfast.snapshot "heap");
        Holdfast.stop ())
  in
  let reachable = seconds processor_time (fun () -> ignore (Obj.reachable_words data)) in
  Printf.printf {|{"fullMajor": %f, "pause": %f, "capture": %f, "reachable": %f}|} full_major !pause capture reachable
