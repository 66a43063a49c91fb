(* Loses 5 MB, and then makes enough samples to fill several parts of a capped recording. *)
external lose : int -> unit = "lose"
external borrow : int -> unit = "borrow" [@@noalloc]

let () =
  lose 5_000_000;
  for _ = 1 to 150_000 do
    borrow 100_000
  done
