(* Asks the holdfast that its argument names to control it: once while it waits in a system call, and once while it
   works. *)
let early = ref []
let late = ref []
let[@inline never] before_start () = Bytes.create 1_000_000
let[@inline never] after_start () = Bytes.create 1_000_000

let ask flags words =
  let command = Sys.argv.(1) in
  let line = Array.of_list (command :: "control" :: string_of_int (Unix.getpid ()) :: words) in
  let child = Unix.create_process command line Unix.stdin Unix.stdout Unix.stderr in
  let rec await () =
    match Unix.waitpid flags child with
    | 0, _ ->
        ignore (Sys.opaque_identity (List.init 10_000 Fun.id));
        await ()
    | _, status -> assert (status = WEXITED 0)
  in
  await ()

let () =
  for _ = 1 to 10 do
    early := before_start () :: !early
  done;
  ask [] [ "start" ];
  for _ = 1 to 20 do
    late := after_start () :: !late
  done;
  ask [] [ "snapshot"; "waiting" ];
  ask [ WNOHANG ] [ "snapshot"; "working" ];
  ask [] [ "stop" ]
