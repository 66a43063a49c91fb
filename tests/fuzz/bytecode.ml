(* Needs no library, so that its executable is small. *)
exception Empty

external raise : exn -> 'a = "%raise"

let first, second = (Some 1, Some 2.5)
let first = (first, 3L)

module Inner = struct
  let pair = (first, second)
  let rec even = function None -> pair | Some _ -> odd None
  and odd = function None -> raise Empty | some -> even some
end

include struct
  let apply f a b c = try f a b c (Inner.odd second) with Empty -> first
end
