type form = Tuple of (string option * Types.type_expr) list | Function | Other of Types.type_desc
type local_definition = [ `Module of Ident.t * Typedtree.module_expr | `Item of Typedtree.structure_item ]

let describe ty =
  match Types.get_desc ty with
  | Ttuple parts -> Tuple (List.map (fun part -> (None, part)) parts)
  | Tarrow _ -> Function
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
