(* The linker marshals a list of units into the executable's data, for Dynlink. It is found by its first bytes, so a
   stripped executable serves as well. *)

type linked_unit = { name : string; interface : Digest.t option; implementation : Digest.t option }
type entry = string * Digest.t option * Digest.t option * string list

let marshal_magic = "\x84\x95\xa6\xbe"
let marshal_header_bytes = 20
let list_of_quadruples = "\xa0\xc0"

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

let rec is_entry_list value =
  Obj.is_int value || (is_block ~size:2 value && is_entry (Obj.field value 0) && is_entry_list (Obj.field value 1))

let entries_at contents offset : entry list option =
  if has_at contents offset marshal_magic && has_at contents (offset + marshal_header_bytes) list_of_quadruples then
    match Marshal.from_string contents offset with
    | value when is_entry_list value -> Some (Obj.obj value)
    | _ | (exception (Failure _ | Invalid_argument _)) -> None
  else None

let rec search contents start =
  match String.index_from_opt contents start marshal_magic.[0] with
  | None -> []
  | Some offset -> (
      match entries_at contents offset with Some entries -> entries | None -> search contents (offset + 1))

let units path =
  let channel = open_in_bin path in
  let contents = really_input_string channel (in_channel_length channel) in
  close_in channel;
  List.map (fun (name, interface, implementation, _) -> { name; interface; implementation }) (search contents 0)
