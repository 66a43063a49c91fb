(* Opens, calls and closes each plugin in turn, so that they come to lie at one address. *)
external run_plugin : string -> string -> int = "run_plugin"

let () =
  for index = 1 to Array.length Sys.argv - 1 do
    let path = Sys.argv.(index) in
    assert (run_plugin path (Filename.remove_extension (Filename.basename path)) = 0)
  done
