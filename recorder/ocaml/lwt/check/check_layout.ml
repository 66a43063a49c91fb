(* Stops the build unless the installed Lwt, whose version is the argument, is one that can be traced. *)
let () =
  let version = if Array.length Sys.argv > 1 then Sys.argv.(1) else "" in
  let major = List.hd (String.split_on_char '.' version) in
  if not (List.mem major [ "5"; "v5"; "" ] && Layout.is_as_expected ()) then (
    Printf.eprintf "holdfast.lwt does not know how Lwt %s represents promises; it needs Lwt 5.5 or a later 5.x\n" version;
    exit 1)
