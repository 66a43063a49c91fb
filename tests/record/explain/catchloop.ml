(* A loop inside its own handler keeps one handler for each round. *)
open Lwt.Infix

let rec read_loop rounds =
  Lwt.catch
    (fun () -> Lwt.pause () >>= fun () -> if rounds = 0 then exit 0 else read_loop (rounds - 1))
    (fun error -> Lwt.return (prerr_endline (Printexc.to_string error ^ string_of_int rounds)))

let () = Lwt_main.run (read_loop 50_000)
