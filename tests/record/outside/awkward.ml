(* States that are hard to read or easy to disturb, chosen by the argument. Each holds an array in an outer frame. *)

external abort : unit -> unit = "abort"
external loop_in_c : unit -> unit = "loop_in_c" [@@noalloc]

let ready () = print_endline "ready"

let after_last_thread_ended () =
  ignore (Thread.create (fun () -> Thread.delay 0.05; ready ()) ());
  ignore (Unix.read Unix.stdin (Bytes.create 1) 0 1)

(* With a timeout, any stop makes the kernel fail the call with EINTR. *)
let read_with_timeout () =
  Unix.setsockopt_float Unix.stdin Unix.SO_RCVTIMEO 1000.;
  ready ();
  ignore (Unix.read Unix.stdin (Bytes.create 1) 0 1)

let[@inline never] between_points () =
  loop_in_c ();
  ready ()

let[@inline never] outer action =
  let held = Array.make 7000 0 in
  action ();
  ignore (Sys.opaque_identity held)

let () =
  outer
    (match Sys.argv.(1) with
    | "ended" -> after_last_thread_ended
    | "timeout" -> read_with_timeout
    | "noalloc" -> between_points
    | _ -> fun () -> abort ());
  print_endline "done"
