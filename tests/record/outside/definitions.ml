(* Each global holds an array whose length, in thousands, is the number in the comment on its line. *)

let[@inline never] fill thousands = Array.make (thousands * 1000) 0
let flag = Array.length Sys.argv > 1
let called = fill 10 (* 10 *)
let first_cell = ref [||] (* 11 *)
let second_cell = ref [||] (* 12 *)
let record = (ref 0, fill 13) (* 13 *)

let captured = let hidden = fill 14 in fun () -> Array.length hidden (* 14 *)

let chosen = if flag then [||] else fill 15 (* 15 *)
let otherwise = if not flag then fill 16 (* 16 *) else [||]
let guarded = try fill 17 (* 17 *) with Not_found -> [||]
let[@inline never] both first second = Sys.opaque_identity (fill first, fill second)
let left, right = both 18 19 (* 18 *)
let constant, unnamed = (0, fill 20) (* 20 *)
let one = fill 21 (* 21 *)
and other = fill 22 (* 22 *)

module Inner = struct
  let member = fill 23 (* 23 *)
end

let ( +.! ) = fill 24 (* 24 *)
let hooks : (unit -> int) list ref = ref []
let[@inline never] add_small number = hooks := (fun () -> number) :: !hooks (* small *)
let[@inline never] add_large array = hooks := (fun () -> Array.length array) :: !hooks (* large *)

let () =
  first_cell := fill 11;
  second_cell := fill 12;
  for number = 1 to 100 do
    add_small number;
    add_large (Array.make 10 number)
  done
