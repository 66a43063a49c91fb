(* Builds a tree or a table of about N blocks. *)
type tree = Leaf | Node of tree * tree

let rec grow size = if size = 0 then Leaf else Node (grow (size / 2), grow (size - 1 - (size / 2)))
let blocks shape = if Sys.argv.(1) = shape then int_of_string Sys.argv.(2) else 0
let tree = grow (blocks "tree")
let table : (int, int ref) Hashtbl.t = Hashtbl.create (blocks "table" / 4)

let () =
  for key = 1 to blocks "table" / 2 do
    Hashtbl.add table key (ref key)
  done
