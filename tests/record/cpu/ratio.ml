external from_c : (int -> int) -> int -> int = "call_back"

let[@inline never] in_thread () = ignore (Sys.opaque_identity (Work.run 500))

let () =
  let thread = Thread.create in_thread () in
  Thread.join thread;
  print_int (Work.run 500 + from_c Work.run 500)
