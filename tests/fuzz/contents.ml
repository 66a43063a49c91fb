(* The program behind seeds/holdfast/contents.holdfast, recorded by
     holdfast run --contents --rate 0 --names off -o contents.holdfast -- ./contents.exe *)

type state = Open | Closed of string

let one = Sys.opaque_identity 1
let numbers = (float one, [| 0.5; float one |], Int32.of_int one, Int64.of_int one, Nativeint.of_int one, 2.5, 7L)
let states = [ (-one, Open); (one, Closed "a literal"); (max_int, Closed (String.make 70 'x')) ]
let others = (one, [ 1; 2 ], Not_found, succ, fun number -> number + one)
let table = Hashtbl.create 1
let () = List.iter (fun (number, state) -> Hashtbl.add table number state) states
