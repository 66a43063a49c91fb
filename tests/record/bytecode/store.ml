(* A unit that has been initialised, and exports little. Each array has a size of its own. *)
let plant thousands = Array.make (thousands * 1000) 0
let shown = plant 11
let hidden = plant 12

let add index =
  let set () = hidden.(index) <- shown.(index) in
  set ()

module Narrowed = struct
  let table = plant 13
  let size () = Array.length table
end

module Inner = struct
  let table = plant 14
end

let use_inner () = Array.length Inner.table
