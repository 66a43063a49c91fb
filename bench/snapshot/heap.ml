(* Builds a heap of about N blocks, and prints the seconds that a snapshot and the runtime's own walks of it take. *)
type tree = Leaf | Node of tree * tree

let rec tree size = if size = 0 then Leaf else Node (tree (size / 2), tree (size - 1 - (size / 2)))

let table size =
  let table = Hashtbl.create 16 in
  for key = 1 to size / 2 do
    Hashtbl.add table key (ref key)
  done;
  table

type session = { user : string; agent : string; state : string; visits : int; seen : float }

(* A binding, its key, the record, a string and a float make five blocks. *)
let sessions size =
  let table = Hashtbl.create 16 in
  for number = 1 to size / 5 do
    let user = "user-" ^ string_of_int number in
    let agent = user ^ String.make (number mod 120) 'a' in
    let state = if number mod 2 = 0 then "open" else "closed" in
    Hashtbl.add table user { user; agent; state; visits = number; seen = float number }
  done;
  table

let data =
  let size = int_of_string Sys.argv.(2) in
  match Sys.argv.(1) with
  | "tree" -> Obj.repr (tree size)
  | "sessions" -> Obj.repr (sessions size)
  | "matrix" -> Obj.repr (Array.init (size / 50) (fun row -> Array.init 100 (fun column -> row * column)))
  | _ -> Obj.repr (table size)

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
