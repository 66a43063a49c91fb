(* The order is that of the compiler's Translmod: what the interface exports, then the unit's other bindings, then the
   members of submodules that are written as structures. *)

open Typedtree

type contents =
  | Value of Types.type_expr
  | Module of Ident.t * Types.module_type
  | Extension of Types.extension_constructor
  | Other

type slot = { name : string; contents : contents; is_spread : bool }

(* The namespace and identifier of an item that exists at run time. *)
let stored : Types.signature_item -> _ = function
  | Sig_value (_, { val_kind = Val_prim _; _ }, _) -> None
  | Sig_value (id, _, _) -> Some (`Value, id)
  | Sig_typext (id, _, _, _) -> Some (`Constructor, id)
  | Sig_module (id, Mp_present, _, _, _) -> Some (`Module, id)
  | Sig_class (id, _, _, _) -> Some (`Class, id)
  | _ -> None

(* Two items with one key shadow each other, even if one is a primitive or an alias. *)
let key : Types.signature_item -> _ = function
  | Sig_value (id, _, Exported) -> Some (`Value, Ident.name id)
  | Sig_typext (id, _, _, Exported) -> Some (`Constructor, Ident.name id)
  | Sig_module (id, _, _, _, Exported) -> Some (`Module, Ident.name id)
  | Sig_class (id, _, _, Exported) -> Some (`Class, Ident.name id)
  | _ -> None

let stored_items = List.filter (fun item -> stored item <> None)
let identifier = Types.signature_item_id

let written_structure expression =
  match expression.mod_desc with
  | Tmod_structure structure | Tmod_constraint ({ mod_desc = Tmod_structure structure; _ }, _, _, _) -> Some structure
  | _ -> None

let included_structure expression =
  match expression.mod_desc with
  | Tmod_structure _ when not Compat.spreads_plain_include -> None
  | _ -> written_structure expression

let inner_structure ~prefix item =
  let named prefix = Option.map (fun structure -> (prefix, structure)) in
  match item.str_desc with
  | Tstr_module { mb_id; mb_presence = Mp_present; mb_expr; _ } ->
      named (prefix ^ Option.fold mb_id ~none:"_" ~some:Ident.name ^ ".") (written_structure mb_expr)
  | Tstr_include { incl_mod; _ } -> named prefix (included_structure incl_mod)
  | Tstr_open { open_expr = { mod_desc = Tmod_structure structure; _ }; _ } -> Some (prefix, structure)
  | _ -> None

let bound_identifiers item =
  match item.str_desc with
  | Tstr_value (_, bindings) -> let_bound_idents bindings
  | Tstr_typext { tyext_constructors; _ } -> List.map (fun constructor -> constructor.ext_id) tyext_constructors
  | Tstr_exception { tyexn_constructor; _ } -> [ tyexn_constructor.ext_id ]
  | Tstr_module { mb_id = Some id; mb_presence = Mp_present; _ } -> [ id ]
  | Tstr_recmodule bindings -> List.filter_map (fun binding -> binding.mb_id) bindings
  | Tstr_class classes -> List.map (fun (declaration, _) -> declaration.ci_id_class) classes
  | Tstr_open { open_bound_items = items; _ } | Tstr_include { incl_type = items; _ } ->
      List.map identifier (stored_items items)
  | _ -> []

let visible_items signature =
  let visible = Hashtbl.create 64 in
  List.iter (fun item -> Option.iter (fun key -> Hashtbl.replace visible key item) (key item)) signature;
  fun item -> Option.bind (key item) (Hashtbl.find_opt visible)

let contents_of : Types.signature_item -> contents = function
  | Sig_value (_, { val_type; _ }, _) -> Value val_type
  | Sig_module (id, _, { md_type; _ }, _, _) -> Module (id, md_type)
  | Sig_typext (_, constructor, _, _) -> Extension constructor
  | _ -> Other

let plain_slot ~prefix item = { name = prefix ^ Ident.name (identifier item); contents = contents_of item; is_spread = false }
let of_signature signature = List.map (plain_slot ~prefix:"") (stored_items signature)

let finder ~prefix structure =
  let slots = Ident.Tbl.create 64 in
  let visible = visible_items structure.str_type in
  let add item =
    let slot = plain_slot ~prefix item in
    let is_shadowed = match visible item with Some last -> last != item | None -> false in
    let name = if is_shadowed then slot.name ^ " (shadowed)" else slot.name in
    Ident.Tbl.replace slots (identifier item) { slot with name }
  in
  let mark_spread item =
    match item.str_desc with
    | Tstr_module { mb_id = Some id; mb_expr; _ } when Option.is_some (written_structure mb_expr) ->
        Ident.Tbl.replace slots id { (Ident.Tbl.find slots id) with is_spread = true }
    | _ -> ()
  in
  List.iter add structure.str_type;
  List.iter mark_spread structure.str_items;
  fun id -> Option.value (Ident.Tbl.find_opt slots id) ~default:{ name = prefix ^ Ident.name id; contents = Other; is_spread = false }

let rec all_slots (prefix, structure) =
  let slot_of = finder ~prefix structure in
  let of_item item =
    match item.str_desc with
    | Tstr_module { mb_id = None; _ } -> []
    | _ -> List.map slot_of (bound_identifiers item) @ inner_slots ~prefix item
  in
  List.concat_map of_item structure.str_items

and inner_slots ~prefix item = Option.fold (inner_structure ~prefix item) ~none:[] ~some:all_slots

let exported_items interface structure =
  let visible = visible_items structure.str_type in
  List.map (fun item -> Option.get (visible item)) (stored_items interface)


let of_implementation interface structure =
  let slot_of = finder ~prefix:"" structure in
  let exported = exported_items interface structure in
  let hidden = List.filter (fun item -> not (List.memq item exported)) (stored_items structure.str_type) in
  List.map (fun item -> slot_of (identifier item)) (exported @ hidden)
  @ List.concat_map (inner_slots ~prefix:"") structure.str_items

let of_unit : Build_files.compiled -> slot list = function
  | { interface; implementation = Some structure } -> of_implementation interface structure
  | { interface; implementation = None } -> of_signature interface
