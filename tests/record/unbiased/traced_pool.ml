(* Two forks that each write a memtrace trace of the same work. *)

let trace filename =
  ignore (Memtrace.start_tracing ~context:None ~sampling_rate:1e-2 ~filename);
  Array.iter (fun allocate -> allocate ()) Work.functions;
  exit 0

let () =
  List.iter
    (fun filename ->
      match Unix.fork () with
      | 0 -> trace filename
      | pid -> ignore (Unix.waitpid [] pid))
    [ "first.ctf"; "second.ctf" ]
