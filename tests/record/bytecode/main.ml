(* A unit whose initialiser is still running. Each array has a size of its own. *)
type entry = { label : string; cells : int array }

let plant thousands = Array.make (thousands * 1000) 0
let first = plant 21
let again = plant 22
let use_again () = again.(0)
let again = plant 23
let left, right = (plant 24, plant 25)
let one, other = (Sys.opaque_identity (fun () -> (plant 26, plant 27))) ()

module Cache = struct
  let table = plant 28

  module Deep = struct
    let table = plant 29
  end

  let clear () = Array.fill table 0 1 Deep.table.(0)
end

include struct
  let included = plant 30
end

let rec even n = if n = 0 then first.(0) else odd (n - 1)
and odd n = if n = 0 then left.(0) else even (n - 1)

let entry = { label = "entry"; cells = plant 31 }
let[@inline never] remember name cells () = String.length name + cells.(0) + first.(0)
let partial = remember "partial" (plant 32)

let[@inline never] keeper () =
  let kept = { label = "kept"; cells = plant 33 } in
  fun () -> kept.cells.(0) + Cache.table.(0) + right.(0)

let closure = keeper ()
let[@inline never] five a b c d e = a + b + c + d + e

(* Its frame has a handler and the return address of another call, and a variable that it no longer needs. *)
let[@inline never] work () =
  let spent = { label = "spent"; cells = plant 34 } in
  let needed = plant (String.length spent.label + 30) in
  let result = try five 1 2 3 4 (Probe.snapshot ()) with Not_found -> 0 in
  result + needed.(0)

let () =
  let local = plant 36 in
  Store.add (work ());
  ignore (Sys.opaque_identity (local, one, other, included, partial, closure, entry))
