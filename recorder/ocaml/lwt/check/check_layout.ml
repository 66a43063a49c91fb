(* Stops the build unless the installed Lwt, whose version is the argument, is one that can be traced. Otherwise prints
   which interface it has, lwt5 or lwt6. *)

(* A checkout of Lwt has no version, so a function that came with Lwt 6 tells: if it exists, it hides this number. *)
let with_tracing_context = 0 [@@warning "-32"]
let interface = if Obj.is_int (Obj.repr (Lwt.(with_tracing_context) [@warning "-33"])) then "lwt5" else "lwt6"

let () =
  let version = if Array.length Sys.argv > 1 then Sys.argv.(1) else "" in
  let major = List.hd (String.split_on_char '.' version) in
  if List.mem major [ "5"; "v5"; "6"; "v6"; "" ] && Layout.is_as_expected () then print_string interface
  else (
    Printf.eprintf "holdfast.lwt does not know how Lwt %s represents promises; it needs Lwt 5.5 to 6.x\n" version;
    exit 1)
