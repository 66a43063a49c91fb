(* The server's largest value, which is no leak. *)

let descriptions = Array.init 20_000 (fun _ -> String.make 500 'd')
let price item = String.length descriptions.(Hashtbl.hash item mod Array.length descriptions)
