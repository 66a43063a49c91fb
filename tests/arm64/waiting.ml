(* Waits once for its input, by epoll or by a read with a timeout, and says how that ended. Then it waits to the end. *)

external await_input : bool -> string = "await_input"

let () =
  Sys.set_signal Sys.sigusr1 (Signal_handle ignore);
  print_endline (await_input (Sys.argv.(1) = "epoll"));
  ignore (input_char stdin)
