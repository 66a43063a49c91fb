(* Each standard container, and beside it values that resemble one. No two containers have the same length. *)
module By_number = Map.Make (Int)
module Numbers = Set.Make (Int)

type session = { user : string; visits : int; token : string; seen : int; roles : string; home : int }
type tagged = Leaf of string | Pair of string * tagged | Other of string
type table = Nothing | Node of table * string * table * int

let text number = string_of_int (1_000_000 + number)

(* Flambda would keep a list of the numbers in a global. *)
let[@inline never] rec fold count add empty = if count = 0 then empty else add count (fold (count - 1) add empty)

let[@inline never] login number =
  { user = text number; visits = number; token = text 0; seen = 0; roles = text 1; home = 0 }

let[@inline never] rec own_tree height =
  if height = 0 then Nothing else Node (own_tree (height - 1), text height, own_tree (height - 1), height)

let sessions : (int, session) Hashtbl.t = Hashtbl.create 16
let documents : (string, string) Hashtbl.t = Hashtbl.create 16
let by_number = fold 300 (fun key -> By_number.add key (text key)) By_number.empty
let numbers = fold 400 Numbers.add Numbers.empty
let waiting : string Queue.t = Queue.create ()
let buffers = List.init 310 (fun _ -> Buffer.create 100)
let history : string list ref = ref []
let slots = Array.init 200 (fun index -> if index mod 2 = 0 then Some (text index) else None)

(* The pairs are no list's cells, although their second fields are lists. *)
let groups = Array.init 70 (fun index -> (text index, List.init (2 + (index mod 2)) (fun _ -> float index)))

(* None of these is a container. *)
let nested_pairs = Array.init 80 (fun index -> (text index, (text index, index)))
let chain = fold 90 (fun index rest -> Pair (text index, rest)) (Other (text 0))
let short_arrays = Array.init 110 (fun index -> Array.make (index mod 2) (text index))
let mixed = Array.init 120 (fun index -> if index mod 2 = 0 then Leaf (text index) else Other (text index))
let ends_in_one = Array.init 130 (fun index -> (0, text index, text index, 0, 1))
let own_table = own_tree 7

let wrong_length =
  let last = [ text 0 ] in
  (3, text 1 :: last, last)

let () =
  for number = 1 to 9000 do
    Hashtbl.replace sessions number (login number)
  done;
  for version = 1 to 10_000 do
    Hashtbl.add documents (if version land 1 = 0 then "a.ml" else "b.ml") (text version ^ String.make 2000 'x')
  done;
  for number = 1 to 500 do
    Queue.add (text number) waiting;
    history := text number :: text number :: !history
  done
