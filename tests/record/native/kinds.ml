external all_kinds : unit -> unit = "all_kinds"
external call_back : (unit -> unit) -> unit = "call_back"

let[@inline never] inner () =
  all_kinds ();
  print_string "done"

let[@inline never] outer () =
  call_back inner;
  print_newline ()

let () =
  outer ();
  flush stdout
