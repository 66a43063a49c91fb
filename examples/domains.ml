(* Four domains index words. One is given far more work than the others, and
   every minor collection that it causes stops them all. Needs OCaml 5. *)

let index words =
  let table = Hashtbl.create 16 in
  for number = 1 to words do
    let word = string_of_int (number * 7919 mod 100_003) in
    let places = Option.value (Hashtbl.find_opt table word) ~default:[] in
    Hashtbl.replace table word (number :: places)
  done;
  Hashtbl.length table

let () =
  let share =
    if Array.length Sys.argv > 1 then int_of_string Sys.argv.(1) else 200_000
  in
  [ share; share; share; 5 * share ]
  |> List.map (fun words -> Domain.spawn (fun () -> index words))
  |> List.iter (fun domain -> Printf.printf "%d words\n" (Domain.join domain))
