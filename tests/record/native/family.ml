(* A parent loses 1 MB, a fork that leaves by _exit 2 MB, and a fork 3 MB before it becomes a program that loses 4 MB. *)
external lose : int -> unit = "lose"

let in_fork work =
  match Unix.fork () with
  | 0 -> work ()
  | child -> assert (snd (Unix.waitpid [] child) = Unix.WEXITED 0)

let () =
  if Array.length Sys.argv > 1 then lose 4_000_000
  else (
    lose 1_000_000;
    in_fork (fun () ->
        lose 2_000_000;
        Unix._exit 0);
    in_fork (fun () ->
        lose 3_000_000;
        Unix.execv Sys.executable_name [| "family"; "again" |]);
    assert (Sys.command "true" = 0))
