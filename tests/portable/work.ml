(* Spends three times as long in [three] as in [one], for 1.5 s of CPU time. *)
let[@inline never] three rounds =
  for index = 1 to 3 * rounds do
    ignore (Sys.opaque_identity (ref index))
  done

let[@inline never] one rounds =
  for index = 1 to rounds do
    ignore (Sys.opaque_identity (ref index))
  done

let[@inline never] run () =
  let start = Sys.time () in
  while Sys.time () -. start < 1.5 do
    let rounds = 10_000 + Random.int 10_000 in
    three rounds;
    one rounds
  done

let () =
  run ();
  print_float (Sys.time ())
