external prepare : string -> unit = "prepare"
external work : int -> unit = "work"

let () =
  prepare Sys.argv.(1);
  let threads = List.init 6 (Thread.create work) in
  let table = List.init 20_000 string_of_int in
  List.iter Thread.join threads;
  print_int (List.length table)
