(* Ways to use a heap, each of which once made recording costly. The second
   argument scales the work, and with it the heaps that grow. *)

module Ints = Map.Make (Int)

let keep value = ignore (Sys.opaque_identity value)

let rec deep_map transform = function
  | [] -> []
  | first :: rest ->
      let result = transform first in
      result :: deep_map transform rest

let churn scale =
  let map = ref Ints.empty in
  for step = 1 to 300_000 * scale do
    map := Ints.add (step * 7919 mod 5000) step !map
  done

let grow scale =
  let table = Hashtbl.create 16 in
  for key = 1 to 100_000 * scale do
    Hashtbl.add table key (string_of_int key)
  done;
  keep table

let cache scale =
  let slots = Array.init 500_000 (fun _ -> Bytes.create 100) in
  for step = 1 to 200_000 * scale do
    slots.(step * 7919 mod 500_000) <- Bytes.create 100
  done

let buffers scale =
  for _ = 1 to 2000 * scale do
    keep (Bytes.create 1_000_000)
  done

let floats scale =
  let sum = ref 0. in
  for step = 1 to 20_000_000 * scale do
    sum := !sum +. sqrt (float step)
  done;
  keep !sum

let listmap scale =
  let numbers = List.init 100_000 Fun.id in
  for _ = 1 to 3 * scale do
    keep (List.map (fun number -> (number, number)) numbers)
  done

let deep scale =
  let numbers = List.init (200_000 * scale) Fun.id in
  keep (deep_map (fun number -> (number, number)) numbers)

let shapes =
  [
    ("churn", churn);
    ("grow", grow);
    ("cache", cache);
    ("buffers", buffers);
    ("floats", floats);
    ("listmap", listmap);
    ("deep", deep);
  ]

let () = List.assoc Sys.argv.(1) shapes (int_of_string Sys.argv.(2))
