external crash : int -> int = "turns_crash"

let limit = ref (Array.length Sys.argv)
let answer = Sys.opaque_identity (fun () -> 21) ()
let[@inline always] inlined n = crash n + 1

let[@inline never] inner n =
  if n > 100 then
    limit := int_of_string "100";
  if n = 0 then
    limit := int_of_string "0";
  inlined n + 1

let[@inline never] rec outer n =
  if n > 0 then outer (n - 1) + 1
  else try inner n + 1 with Not_found -> 0

let () = exit (outer !limit + answer)
