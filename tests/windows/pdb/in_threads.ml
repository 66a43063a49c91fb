let rounds = int_of_string Sys.argv.(1)
let result = ref 0
let work () = result := Turns.run rounds

let () =
  let first = Turns.run rounds in
  let thread = Thread.create work () in
  let second = Turns.run rounds in
  Thread.join thread;
  Printf.printf "%d %d %d\n" first second !result;
  exit 7
