type handle

external declaring : int -> handle = "declaring_handle"

let[@inline never] open_large () = Sys.opaque_identity (declaring 8_000_000)
let[@inline never] open_small () = Sys.opaque_identity (declaring 4_000)
let large = List.init 5 (fun _ -> open_large ())
let small = List.init 10_000 (fun _ -> open_small ())

let () =
  for _ = 1 to 3 do
    ignore (open_large ())
  done
