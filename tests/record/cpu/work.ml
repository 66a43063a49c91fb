(* Spends three times as long in [three] as in [one], and allocates nothing. The rounds are short and uneven, so that
   neither a change in the machine's speed nor the sampler's period favours one of the two. *)
let[@inline never] three turns =
  let state = ref turns in
  for turn = 1 to 3 * turns do
    state := (!state * 1103515245) + turn
  done;
  !state

let[@inline never] one turns =
  let state = ref turns in
  for turn = 1 to turns do
    state := (!state * 1103515245) + turn
  done;
  !state

let[@inline always] inlined turns = 1 + three turns

let[@inline never] run rounds =
  let sum = ref 0 in
  for round = 1 to rounds do
    let turns = 20_000 + (round * 7919 mod 40_000) in
    sum := !sum + inlined turns + one turns
  done;
  !sum
