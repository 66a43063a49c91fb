(* Workers that all do the same: each calls every function of Work once. The
   arguments are the kind of worker and their number. *)

let work () = Array.iter (fun allocate -> allocate ()) Work.functions

let in_fork body =
  match Unix.fork () with
  | 0 ->
      body ();
      exit 0
  | pid -> ignore (Unix.waitpid [] pid)

let execute_self () = Unix.execv Sys.executable_name [| "pool"; "self"; "1" |]

let run_worker = function
  | "self" -> work ()
  | "forks" -> in_fork work
  | "idle-forks" -> in_fork ignore
  | "programs" -> in_fork execute_self
  | "threads" -> Thread.join (Thread.create work ())
  | "domains" -> Work.in_domain work
  | _ -> invalid_arg "no such kind of worker"

let () =
  for _ = 1 to int_of_string Sys.argv.(2) do
    run_worker Sys.argv.(1)
  done
