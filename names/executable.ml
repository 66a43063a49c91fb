(* The linker marshals a list of units into the executable's data, for Dynlink. It is found by its first bytes, so a
   stripped executable serves as well. Bytecode has two sections instead: the slots of the units that have code, and the
   digests of all interfaces. *)

type code = Native of Digest.t | Bytecode
type linked_unit = { name : string; interface : Digest.t option; implementation : code option }
type entry = string * Digest.t option * Digest.t option * string list

let marshal_magic = "\x84\x95\xa6\xbe"
let marshal_header_bytes = 20
let list_of_quadruples = "\xa0\xc0"
let first_of_sections = "\xa0\xa0\x24SYMB"

let has_at contents offset text =
  offset + String.length text <= String.length contents && String.sub contents offset (String.length text) = text

let is_block ~size value = Obj.is_block value && Obj.tag value = 0 && Obj.size value = size
let is_string value = Obj.tag value = Obj.string_tag
let is_digest value = Obj.is_int value || (is_block ~size:1 value && is_string (Obj.field value 0))

let is_entry value =
  is_block ~size:4 value
  && is_string (Obj.field value 0)
  && is_digest (Obj.field value 1)
  && is_digest (Obj.field value 2)

let rec is_list is_element value =
  Obj.is_int value || (is_block ~size:2 value && is_element (Obj.field value 0) && is_list is_element (Obj.field value 1))

let is_named is_rest value = is_block ~size:2 value && is_string (Obj.field value 0) && is_rest (Obj.field value 1)

let value_at contents offset : Obj.t option =
  try Some (Marshal.from_string contents offset) with Failure _ | Invalid_argument _ -> None

let native_units contents offset =
  let unit_of (name, interface, implementation, _) =
    { name; interface; implementation = Option.map (fun digest -> Native digest) implementation }
  in
  match if has_at contents (offset + marshal_header_bytes) list_of_quadruples then value_at contents offset else None with
  | Some value when is_list is_entry value -> Some (List.map unit_of (Obj.obj value : entry list))
  | Some _ | None -> None

(* The keys of this map are identifiers or variants, and either starts with its name. *)
let rec slots_in node slots =
  if is_block ~size:5 node then
    let key = Obj.field node 1 and slot = Obj.field node 2 in
    let has_name = Obj.is_block key && Obj.tag key < Obj.lazy_tag && Obj.size key > 0 && is_string (Obj.field key 0) in
    let own = if has_name && Obj.is_int slot then [ ((Obj.obj slot : int), (Obj.obj (Obj.field key 0) : string)) ] else [] in
    slots_in (Obj.field node 0) (own @ slots_in (Obj.field node 3) slots)
  else slots

let bytecode_units ~symbols ~digests =
  if is_block ~size:2 symbols && is_list (is_named is_digest) digests then
    let digests : (string * Digest.t option) list = Obj.obj digests in
    let with_code = List.map snd (List.sort compare (slots_in (Obj.field symbols 1) [])) in
    let unit_of implementation name = Option.map (fun interface -> { name; interface; implementation }) (List.assoc_opt name digests) in
    let others = List.filter (fun name -> not (List.mem name with_code)) (List.map fst digests) in
    Some (List.filter_map (unit_of None) others @ List.filter_map (unit_of (Some Bytecode)) with_code)
  else None

(* The file ends in its sections, their names and lengths, their number, and a magic text. *)
let appended_units contents =
  let number_at offset = Int32.to_int (String.get_int32_be contents offset) in
  let trailer = String.length contents - 16 in
  let rec find name ~descriptor ~ending ~first =
    let start = ending - number_at (descriptor + 4) in
    if descriptor < first then None
    else if has_at contents descriptor name then value_at contents start
    else find name ~descriptor:(descriptor - 8) ~ending:start ~first
  in
  if trailer > 0 && has_at contents (trailer + 4) "Caml1999X" then
    let first = trailer - (8 * number_at trailer) in
    let section name = try find name ~descriptor:(trailer - 8) ~ending:first ~first with Invalid_argument _ -> None in
    match (section "SYMB", section "CRCS") with Some symbols, Some digests -> bytecode_units ~symbols ~digests | _ -> None
  else None

(* With -output-complete-exe the sections are pairs in a list, or from OCaml 5 on in an array of two. *)
let embedded_units contents offset =
  let rec digests_in value =
    if is_named (fun _ -> true) value then if Obj.obj (Obj.field value 0) = "CRCS" then Some (Obj.field value 1) else None
    else if is_block ~size:2 value then List.find_map digests_in [ Obj.field value 0; Obj.field value 1 ]
    else None
  in
  match if has_at contents (offset + marshal_header_bytes) first_of_sections then value_at contents offset else None with
  | Some table -> Option.bind (digests_in table) (fun digests -> bytecode_units ~symbols:(Obj.field (Obj.field table 0) 1) ~digests)
  | None -> None

let rec search contents start =
  let units_at offset = List.find_map (fun read -> read contents offset) [ native_units; embedded_units ] in
  match String.index_from_opt contents start marshal_magic.[0] with
  | None -> []
  | Some offset -> (
      match if has_at contents offset marshal_magic then units_at offset else None with
      | Some units -> units
      | None -> search contents (offset + 1))

let units path =
  let channel = open_in_bin path in
  let contents = really_input_string channel (in_channel_length channel) in
  close_in channel;
  match appended_units contents with Some units -> units | None -> search contents 0
