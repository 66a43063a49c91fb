type form =
  | Tuple of (string option * Types.type_expr) list
  | Function
  | Variant of { tags : (string * Types.type_expr list) list; is_closed : bool }
  | Package of Path.t
  | Other of Types.type_desc

type local_definition = [ `Module of Ident.t * Typedtree.module_expr | `Item of Typedtree.structure_item ]

let possible_tag (name, field) =
  match Types.row_field_repr field with
  | Rpresent argument -> Some (name, Option.to_list argument)
  | Reither (_, arguments, _) -> Some (name, arguments)
  | Rabsent -> None

let describe ty =
  match Types.get_desc ty with
  | Ttuple parts -> Tuple (List.map (fun part -> (None, part)) parts)
  | Tarrow _ -> Function
  | Tvariant row -> Variant { tags = List.filter_map possible_tag (Types.row_fields row); is_closed = Types.row_closed row }
  | Tpackage (path, _) -> Package path
  | other -> Other other

let identify = Types.get_id

let local_definition (expression : Typedtree.expression) =
  match expression.exp_desc with Texp_letmodule (Some id, _, _, body, _) -> Some (`Module (id, body)) | _ -> None

let has_mutable_field (expression : Typedtree.expression) =
  match expression.exp_desc with
  | Texp_record { fields; _ } -> Array.exists (fun (label, _) -> label.Types.lbl_mut = Mutable) fields
  | _ -> false

let source_digest = Digest.file
let spreads_plain_include = true
