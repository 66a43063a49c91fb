(* Each kind of call, made three times with a list that grows. With an argument, another domain keeps collecting. *)

let kept = ref []
let[@inline never] sum first second = Array.length first + Array.length second
let[@inline never] make words = Array.make words 0
let unary = Sys.opaque_identity (fun array -> Array.length array)
let binary = Sys.opaque_identity sum

external power : float -> float -> float = "caml_power_float" "pow" [@@unboxed]

let[@inline never] step round =
  kept := make 10_000 :: !kept;
  let[@inline never] [@local never] local array = Array.length array + round in
  let large = make 7000 and small = make round in
  let direct = sum large small (* direct *) in
  let closure = unary [| round; round |] (* closure *) in
  let applied = binary [| round |] [| round; round; round |] (* applied *) in
  let with_environment = local [| round |] (* local *) in
  let raised = power 2. (float round) (* external *) in
  let total = direct + (100 * closure) + (1000 * applied) + (10_000 * with_environment) (* none *) in
  Printf.printf "%d %g\n" total raised (* printed *);
  flush stdout

let () =
  let stop = Atomic.make false in
  let collect () =
    while not (Atomic.get stop) do
      Gc.minor ();
      Thread.yield ()
    done
  in
  let join = if Array.length Sys.argv > 1 then Parallel.spawn collect else ignore in
  for round = 1 to 3 do
    step round
  done;
  Atomic.set stop true;
  join ();
  if Sys.opaque_identity false then step 0 (* never *);
  print_endline "done"
