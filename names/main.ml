(* docs/file-format.md describes the table's bytes. *)

let usage = "usage: holdfast-types EXECUTABLE STARTED [DIRECTORY...]\nIt is run by `holdfast run` and `holdfast names`."
let output = Buffer.create 65536

let rec write_number number =
  if number < 128 then Buffer.add_uint8 output number
  else (
    Buffer.add_uint8 output (number land 127 lor 128);
    write_number (number lsr 7))

let write_text text =
  write_number (String.length text);
  Buffer.add_string output text

let write_list write items =
  write_number (List.length items);
  List.iter write items

let write_field { Layouts.label; contents } =
  write_text label;
  write_number contents

let write_case { Layouts.tag; size; fields } =
  List.iter write_number [ tag; size ];
  write_list write_field fields

let write_layout { Layouts.name; cell; is_partial; cases; otherwise } =
  List.iter write_text [ name; cell ];
  List.iter write_number [ Bool.to_int is_partial; Option.fold otherwise ~none:0 ~some:succ ];
  write_list write_case cases

let slot_type layouts scope { Slots.contents; _ } =
  match contents with Value expression -> Layouts.number layouts scope expression | _ -> 0

let write_slot ({ Slots.name; contents }, type_number) =
  write_text name;
  write_number type_number;
  write_number (match contents with Spread_module -> 1 | _ -> 0)

let write_site { Sites.line; start_column; end_column; contents } =
  List.iter write_number [ line; start_column; end_column; contents ]

let write_unit layouts scope_of (name, (compiled : Build_files.compiled)) =
  let scope = scope_of name in
  write_text name;
  write_list (fun slot -> write_slot (slot, slot_type layouts scope slot)) (Slots.of_unit compiled);
  Option.fold compiled.implementation ~none:[] ~some:(Sites.of_structure layouts scope ~unit_name:name)
  |> write_list write_site

(* The table gives lifted values after the types, so their types are numbered beforehand. *)
let lifted_groups layouts scope_of (unit_name, compiled) =
  let numbered slot = (slot, slot_type layouts (scope_of unit_name) slot) in
  List.map (fun (symbol, slots) -> (unit_name ^ "." ^ symbol, List.map numbered slots)) (Lifted.of_unit compiled)

let write_group (symbol, slots) =
  write_text symbol;
  write_list write_slot slots;
  write_list write_site []

let write_table units =
  let layouts = Layouts.create () in
  let scope_of = Scope.of_units units in
  write_list (write_unit layouts scope_of) units;
  let groups = List.concat_map (lifted_groups layouts scope_of) units in
  write_list write_layout (Layouts.finish layouts);
  if groups <> [] then write_list write_group groups;
  set_binary_mode_out stdout true;
  Buffer.output_buffer stdout output

let warn executable format = Printf.eprintf ("holdfast: %s: " ^^ format ^^ "\n") executable

let warn_of_stale executable = function
  | [] -> ()
  | first :: others ->
      let more = if others = [] then "" else Printf.sprintf " and %d more" (List.length others) in
      warn executable "the build files of %s%s do not match it, so some names are missing" first more

let describe executable ~started directories =
  if (Unix.stat executable).st_mtime > started then
    warn executable "it has changed since it was recorded, so its globals are not named"
  else
    let { Build_files.units; stale } = Build_files.find ~executable ~directories (Executable.units executable) in
    if List.mem "Stdlib" stale then
      warn executable "it was not built by the OCaml %s that built holdfast-types, so its globals are not named"
        Sys.ocaml_version
    else (
      warn_of_stale executable stale;
      if units <> [] then write_table units)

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
