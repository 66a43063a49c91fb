(* Loses 12 MB of C's memory from one place and 8 MB from another, beside much that is not C's. *)
external lose : int -> unit = "lose"
external borrow : int -> unit = "borrow" [@@noalloc]

let played = ref []
let buffers = ref []

let[@inline never] track () =
  lose 20_000;
  played := String.make 40_000 'm' :: !played

let[@inline never] answer () =
  lose 8_000;
  borrow 50_000

let[@inline never] rec descend depth = if depth = 0 then 0 else 1 + descend (depth - 1)

let () =
  Gc.set { (Gc.get ()) with minor_heap_size = 4_000_000 };
  for _ = 1 to 600 do
    track ()
  done;
  for _ = 1 to 1000 do
    answer ()
  done;
  for _ = 1 to 20 do
    buffers := Bigarray.(Array1.create char c_layout 1_000_000) :: !buffers
  done;
  print_int (descend 200_000 + List.length !played + List.length !buffers)
