(* A service in small. It answers each line of its input when it has done what the line asks:

     keep N     holds N more megabytes in [sessions]
     log N      holds N more megabytes in [journal]
     churn N    allocates N megabytes that nothing holds *)

type session = { user : int; token : Bytes.t }

let sessions : (int, session) Hashtbl.t = Hashtbl.create 16
let journal : string list ref = ref []

let[@inline never] login () =
  let user = Hashtbl.length sessions in
  Hashtbl.replace sessions user { user; token = Bytes.create 920 }

let[@inline never] log () = journal := String.make 960 'j' :: !journal
let[@inline never] churn () = ignore (Sys.opaque_identity (Bytes.create 984))

let serve verb megabytes =
  let step = match verb with "keep" -> login | "log" -> log | _ -> churn in
  for _ = 1 to megabytes * 1000 do
    step ()
  done;
  print_endline "done"

let () =
  try
    while true do
      Scanf.sscanf (read_line ()) "%s %d" serve
    done
  with End_of_file -> ()
