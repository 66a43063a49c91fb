(* A small interpreter of the module language. Unlike the compiler's environments it ignores signature constraints, so
   abstract types are seen as they are implemented. Identifiers are unique within a file, so a scope is one flat table,
   and a later [open] cannot capture a name. *)

open Typedtree

type t = {
  types : (string, declaration option Lazy.t) Hashtbl.t;  (** by unique name *)
  modules : (string, meaning Lazy.t) Hashtbl.t;
  outer : t option;
  find_unit : string -> meaning;
}

and declaration = { number : int; name : string; definition : Types.type_declaration; scope : t }
and meaning = Structure of t * Types.signature | Functor of (name:string -> meaning -> meaning) | Unknown

let create ?outer find_unit = { types = Hashtbl.create 16; modules = Hashtbl.create 16; outer; find_unit }
let nested scope = create ~outer:scope scope.find_unit
let qualify prefix id = prefix ^ "." ^ Ident.name id
let declarations = ref 0

(* Recursive modules may be defined in terms of themselves. *)
let rec lookup table scope id =
  match Hashtbl.find_opt (table scope) (Ident.unique_name id) with
  | Some found -> ( try Some (Lazy.force found) with Lazy.Undefined -> None)
  | None -> Option.bind scope.outer (fun outer -> lookup table outer id)

let local_type scope id = Option.join (lookup (fun scope -> scope.types) scope id)
let local_module scope id = Option.value (lookup (fun scope -> scope.modules) scope id) ~default:Unknown

let member select meaning name =
  match meaning with
  | Structure (scope, signature) ->
      let keep_last found item =
        match select item with Some id when Ident.name id = name -> Some (scope, id) | Some _ | None -> found
      in
      List.fold_left keep_last None signature
  | Functor _ | Unknown -> None

let member_type meaning name =
  let select = function Types.Sig_type (id, _, _, Exported) -> Some id | _ -> None in
  Option.bind (member select meaning name) (fun (scope, id) -> local_type scope id)

let member_module meaning name =
  let select = function Types.Sig_module (id, _, _, _, Exported) -> Some id | _ -> None in
  Option.fold (member select meaning name) ~none:Unknown ~some:(fun (scope, id) -> local_module scope id)

let apply ~name meaning argument = match meaning with Functor body -> body ~name argument | _ -> Unknown
let bind_module scope id meaning = Hashtbl.replace scope.modules (Ident.unique_name id) meaning
let bind_type scope id declaration = Hashtbl.replace scope.types (Ident.unique_name id) declaration

let rec find_module scope : Path.t -> meaning = function
  | Pident id when Ident.persistent id -> scope.find_unit (Ident.name id)
  | Pident id -> local_module scope id
  | Pdot (parent, name) -> member_module (find_module scope parent) name
  | path -> find_application scope path

(* Remembered, so that one path gives one declaration. *)
and find_application scope path =
  let key = String.concat " " (Path.name path :: List.map Ident.unique_name (Path.heads path)) in
  match (Hashtbl.find_opt scope.modules key, path) with
  | Some meaning, _ -> Lazy.force meaning
  | None, Papply (callee, argument) ->
      let meaning = apply ~name:(Path.name path) (find_module scope callee) (find_module scope argument) in
      Hashtbl.add scope.modules key (Lazy.from_val meaning);
      meaning
  | None, _ -> Unknown

let find_type scope : Path.t -> declaration option = function
  | Pident id -> local_type scope id
  | Pdot (parent, name) -> member_type (find_module scope parent) name
  | _ -> None

let declare scope ~prefix id definition =
  incr declarations;
  bind_type scope id (Lazy.from_val (Some { number = !declarations; name = qualify prefix id; definition; scope }))

let rec of_module_type outer ~name : Types.module_type -> meaning = function
  | Mty_signature signature -> of_signature (nested outer) ~prefix:name signature
  | Mty_alias path -> find_module outer path
  | Mty_ident _ | Mty_functor _ -> Unknown

and of_signature scope ~prefix signature =
  let bind : Types.signature_item -> unit = function
    | Sig_type (id, definition, _, _) -> declare scope ~prefix id definition
    | Sig_module (id, _, { md_type; _ }, _, _) ->
        bind_module scope id (lazy (of_module_type scope ~name:(qualify prefix id) md_type))
    | _ -> ()
  in
  List.iter bind signature;
  Structure (scope, signature)

(* [include] and [open] give new identifiers to a module's members. *)
let bind_members scope meaning signature =
  let is_bound table id = Hashtbl.mem table (Ident.unique_name id) in
  let bind : Types.signature_item -> unit = function
    | Sig_type (id, _, _, _) when is_bound scope.types id -> ()
    | Sig_module (id, _, _, _, _) when is_bound scope.modules id -> ()
    | Sig_type (id, _, _, _) -> bind_type scope id (lazy (member_type meaning (Ident.name id)))
    | Sig_module (id, _, _, _, _) -> bind_module scope id (lazy (member_module meaning (Ident.name id)))
    | _ -> ()
  in
  List.iter bind signature

let rec of_module scope ~name expression =
  match expression.mod_desc with
  | Tmod_ident (path, _) -> find_module scope path
  | Tmod_structure structure -> of_structure scope ~prefix:name structure
  | Tmod_constraint (inner, _, _, _) -> of_module scope ~name inner
  | Tmod_functor (parameter, body) -> Functor (of_functor_body scope parameter body)
  | Tmod_apply (callee, argument, _) -> (
      let argument = of_module scope ~name:(name ^ ".(argument)") argument in
      match apply ~name (of_module scope ~name callee) argument with
      | Unknown -> of_module_type scope ~name expression.mod_type
      | result -> result)
  | _ -> of_module_type scope ~name expression.mod_type

and of_functor_body outer parameter body ~name argument =
  let scope = nested outer in
  (match parameter with Named (Some id, _, _) -> bind_module scope id (Lazy.from_val argument) | _ -> ());
  of_module scope ~name body

and of_binding scope ~prefix binding =
  let bind id = bind_module scope id (Lazy.from_val (of_module scope ~name:(qualify prefix id) binding.mb_expr)) in
  Option.iter bind binding.mb_id

and of_item scope ~prefix item =
  match item.str_desc with
  | Tstr_type (_, types) -> List.iter (fun { typ_id; typ_type; _ } -> declare scope ~prefix typ_id typ_type) types
  | Tstr_module binding -> of_binding scope ~prefix binding
  | Tstr_recmodule bindings -> List.iter (of_binding scope ~prefix) bindings
  | Tstr_include { incl_mod; incl_type; _ } -> bind_members scope (of_module scope ~name:prefix incl_mod) incl_type
  | Tstr_open { open_expr; open_bound_items = _ :: _ as items; _ } ->
      bind_members scope (of_module scope ~name:prefix open_expr) items
  | _ -> ()

and of_structure scope ~prefix structure =
  List.iter (of_item scope ~prefix) structure.str_items;
  Structure (scope, structure.str_type)

let define_locally scope ~prefix : Compat.local_definition -> unit = function
  | `Module (id, body) -> bind_module scope id (Lazy.from_val (of_module scope ~name:(qualify prefix id) body))
  | `Item item -> of_item scope ~prefix item

let of_units units =
  let meanings = Hashtbl.create 256 in
  let find_unit name =
    match Hashtbl.find_opt meanings name with
    | Some meaning -> ( try Lazy.force meaning with Lazy.Undefined -> Unknown)
    | None -> Unknown
  in
  let evaluate prefix : Build_files.compiled -> meaning = function
    | { implementation = Some structure; _ } -> of_structure (create find_unit) ~prefix structure
    | { interface; _ } -> of_signature (create find_unit) ~prefix interface
  in
  List.iter (fun (name, compiled) -> Hashtbl.add meanings name (lazy (evaluate name compiled))) units;
  fun name -> match find_unit name with Structure (scope, _) -> scope | Functor _ | Unknown -> create find_unit
