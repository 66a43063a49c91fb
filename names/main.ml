(* The command gives its request and its cache in variables, which an older holdfast-types passes over. *)

let usage = "usage: holdfast-types EXECUTABLE STARTED [DIRECTORY...]\nIt is run by `holdfast run` and `holdfast names`."

(* Printed in place of a table, to a command that can then try another build of this program. *)
let other_compiler = "other compiler"
let warn executable format = Printf.eprintf ("holdfast: %s: " ^^ format ^^ "\n") executable

let warn_of_stale executable = function
  | [] -> ()
  | first :: others ->
      let more = if others = [] then "" else Printf.sprintf " and %d more" (List.length others) in
      warn executable "the build files of %s%s do not match it, so some names are missing" first more

let read_request path =
  let channel = open_in_bin path in
  let text = really_input_string channel (in_channel_length channel) in
  close_in channel;
  Request.of_lines (String.split_on_char '\n' text)

let compute files (linked_units : Executable.linked_unit list) request =
  let name_if_code (linked : Executable.linked_unit) = Option.map (fun _ -> linked.name) linked.implementation in
  let table = Survey.run files ~linked:(List.filter_map name_if_code linked_units) request in
  { Cache.table = (if table.units = [] then "" else Table.to_string table); stale = Build_files.stale files }

let answer executable files linked_units request =
  let { Cache.table; stale } =
    match Sys.getenv_opt "HOLDFAST_TYPES_CACHE" with
    | None | Some "" -> compute files linked_units request
    | Some directory ->
        Cache.find_or_compute ~directory ~executable ~fingerprint:(Build_files.fingerprint files) request (compute files linked_units)
  in
  warn_of_stale executable stale;
  set_binary_mode_out stdout true;
  print_string table

let is_of_other_compiler files =
  ignore (Build_files.read files "Stdlib" : Build_files.compiled option);
  List.mem "Stdlib" (Build_files.stale files)

let describe executable ~started directories =
  let request = Option.map read_request (Sys.getenv_opt "HOLDFAST_TYPES_REQUEST") in
  if (Unix.stat executable).st_mtime > started then
    warn executable "it has changed since it was recorded, so its globals are not named"
  else
    let linked_units = Executable.units executable in
    let files = Build_files.find ~executable ~directories linked_units in
    match (is_of_other_compiler files, request) with
    | false, _ -> answer executable files linked_units (Option.value request ~default:Request.everything)
    | true, Some _ -> print_string other_compiler
    | true, None ->
        warn executable "it was not built by the OCaml %s that built holdfast-types, so its globals are not named"
          Sys.ocaml_version

(* Nearly all that is read stays in use to the end, so collecting often would free little. *)
let () = Gc.set { (Gc.get ()) with space_overhead = 200; max_overhead = 1_000_000 }

let () =
  match Array.to_list Sys.argv with
  | _ :: executable :: started :: directories when Float.of_string_opt started <> None -> (
      try describe executable ~started:(Float.of_string started) directories with
      | Unix.Unix_error (ENOENT, _, _) -> ()
      | Unix.Unix_error (error, _, _) -> warn executable "%s, so its globals are not named" (Unix.error_message error)
      | Sys_error message -> warn executable "its globals are not named: %s" message)
  | _ ->
      prerr_endline usage;
      exit 2
