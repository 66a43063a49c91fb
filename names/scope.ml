(* A small interpreter of the module language. Unlike the compiler's environments it ignores signature constraints, so
   abstract types are seen as they are implemented. Identifiers are unique within a file, so a scope is one flat table,
   and a later [open] cannot capture a name. *)

open Typedtree

(* Why a functor's body is being read. Each kind spreads to the applications within, and the later kind wins. *)
type origin = Program | Type_path | No_argument

type t = {
  types : (string, declaration option Lazy.t) Hashtbl.t;  (** by unique name *)
  modules : (string, meaning Lazy.t) Hashtbl.t;
  module_types : (string, (t * Types.module_type) option Lazy.t) Hashtbl.t;
  outer : t option;
  origin : origin;
  applications : (Location.t, t) Hashtbl.t;  (** of the unit's functors, by where their bodies are *)
  find_unit : string -> meaning;
}

and declaration = { number : int; name : string; definition : Types.type_declaration; scope : t }
and meaning = Structure of t * Types.signature | Functor of (origin -> name:string -> meaning -> meaning) | Unknown

let create find_unit =
  let table () = Hashtbl.create 8 in
  { types = table (); modules = table (); module_types = table (); outer = None; origin = Program; applications = table (); find_unit }

let nested ?(origin = Program) outer =
  { (create outer.find_unit) with outer = Some outer; origin = max origin outer.origin; applications = outer.applications }

let is_generic scope = scope.origin = No_argument
let applications scope body = Hashtbl.find_all scope.applications body
let qualify prefix id = prefix ^ "." ^ Ident.name id
let declarations = ref 0

(* Recursive modules may be defined in terms of themselves. *)
let rec lookup table scope id =
  match Hashtbl.find_opt (table scope) (Ident.unique_name id) with
  | Some found -> ( try Some (Lazy.force found) with Lazy.Undefined -> None)
  | None -> Option.bind scope.outer (fun outer -> lookup table outer id)

let local_type scope id = Option.join (lookup (fun scope -> scope.types) scope id)
let local_module scope id = Option.value (lookup (fun scope -> scope.modules) scope id) ~default:Unknown

let local_module_type scope id = Option.join (lookup (fun scope -> scope.module_types) scope id)

let member select meaning name =
  match meaning with
  | Structure (scope, signature) ->
      let keep_last found item =
        match select item with
        | Some wanted when Ident.name (Types.signature_item_id item) = name -> Some (scope, wanted)
        | Some _ | None -> found
      in
      List.fold_left keep_last None signature
  | Functor _ | Unknown -> None

let member_value = member (function Sig_value (_, { val_type; _ }, Exported) -> Some val_type | _ -> None)
let member_extension = member (function Sig_typext (_, constructor, _, Exported) -> Some constructor | _ -> None)

let member_module_type meaning name =
  let select = function Types.Sig_modtype (id, _, Exported) -> Some id | _ -> None in
  Option.bind (member select meaning name) (fun (scope, id) -> local_module_type scope id)

let member_type meaning name =
  let select = function Types.Sig_type (id, _, _, Exported) -> Some id | _ -> None in
  Option.bind (member select meaning name) (fun (scope, id) -> local_type scope id)

let member_module meaning name =
  let select = function Types.Sig_module (id, _, _, _, Exported) -> Some id | _ -> None in
  Option.fold (member select meaning name) ~none:Unknown ~some:(fun (scope, id) -> local_module scope id)

let apply origin ~name meaning argument = match meaning with Functor body -> body origin ~name argument | _ -> Unknown
let bind_module scope id meaning = Hashtbl.replace scope.modules (Ident.unique_name id) meaning
let bind_type scope id declaration = Hashtbl.replace scope.types (Ident.unique_name id) declaration
let bind_module_type scope id found = Hashtbl.replace scope.module_types (Ident.unique_name id) found

let define_module_type scope id definition =
  bind_module_type scope id (Lazy.from_val (Option.map (fun definition -> (scope, definition)) definition))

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
      let meaning = apply (max Type_path scope.origin) ~name:(Path.name path) (find_module scope callee) (find_module scope argument) in
      Hashtbl.add scope.modules key (Lazy.from_val meaning);
      meaning
  | None, _ -> Unknown

let find_type scope : Path.t -> declaration option = function
  | Pident id -> local_type scope id
  | Pdot (parent, name) -> member_type (find_module scope parent) name
  | _ -> None

let find_module_type scope : Path.t -> _ = function
  | Pident id -> local_module_type scope id
  | Pdot (parent, name) -> member_module_type (find_module scope parent) name
  | _ -> None

(* Packages are few. *)
let module_type_number =
  let known = ref [] in
  fun scope path ->
    match find_module_type scope path with
    | None -> 0
    | Some (home, definition) -> (
        match List.find_opt (fun (other, same, _) -> other == home && same == definition) !known with
        | Some (_, _, number) -> number
        | None ->
            incr declarations;
            known := (home, definition, !declarations) :: !known;
            !declarations)

let declare scope ~prefix id definition =
  incr declarations;
  bind_type scope id (Lazy.from_val (Some { number = !declarations; name = qualify prefix id; definition; scope }))

let rec of_module_type outer ~name : Types.module_type -> meaning = function
  | Mty_signature signature -> of_signature (nested outer) ~prefix:name signature
  | Mty_alias path -> find_module outer path
  | Mty_ident path -> (
      match find_module_type outer path with
      | Some (scope, definition) -> of_module_type (nested ~origin:outer.origin scope) ~name definition
      | None -> Unknown)
  | Mty_functor _ -> Unknown

and of_signature scope ~prefix signature =
  let bind : Types.signature_item -> unit = function
    | Sig_type (id, definition, _, _) -> declare scope ~prefix id definition
    | Sig_module (id, _, { md_type; _ }, _, _) ->
        bind_module scope id (lazy (of_module_type scope ~name:(qualify prefix id) md_type))
    | Sig_modtype (id, { mtd_type; _ }, _) -> define_module_type scope id mtd_type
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
    | Sig_modtype (id, _, _) when not (is_bound scope.module_types id) ->
        bind_module_type scope id (lazy (member_module_type meaning (Ident.name id)))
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
      match apply scope.origin ~name (of_module scope ~name callee) argument with
      | Unknown -> of_module_type scope ~name expression.mod_type
      | result -> result)
  | _ -> of_module_type scope ~name expression.mod_type

and of_functor_body outer parameter body origin ~name argument =
  let scope = nested ~origin outer in
  if scope.origin = Program then Hashtbl.add scope.applications body.mod_loc scope;
  (match parameter with Named (Some id, _, _) -> bind_module scope id (Lazy.from_val argument) | _ -> ());
  of_module scope ~name body

and of_binding scope ~prefix binding =
  let bind id = bind_module scope id (Lazy.from_val (of_module scope ~name:(qualify prefix id) binding.mb_expr)) in
  Option.iter bind binding.mb_id

and of_item scope ~prefix item =
  match item.str_desc with
  | Tstr_type (_, types) -> List.iter (fun { typ_id; typ_type; _ } -> declare scope ~prefix typ_id typ_type) types
  | Tstr_modtype { mtd_id; mtd_type; _ } ->
      define_module_type scope mtd_id (Option.map (fun written -> written.mty_type) mtd_type)
  | Tstr_module binding -> of_binding scope ~prefix binding
  | Tstr_recmodule bindings -> List.iter (of_binding scope ~prefix) bindings
  | Tstr_include { incl_mod; incl_type; _ } -> bind_members scope (of_module scope ~name:prefix incl_mod) incl_type
  | Tstr_open { open_expr; open_bound_items = _ :: _ as items; _ } ->
      bind_members scope (of_module scope ~name:prefix open_expr) items
  | _ -> ()

(* Only the signature has the type that a class gives to its objects. *)
and of_structure scope ~prefix structure =
  let rec declare_objects : Types.signature -> unit = function
    | Sig_class_type _ :: Sig_type (id, definition, _, _) :: rest ->
        declare scope ~prefix id definition;
        declare_objects rest
    | _ :: rest -> declare_objects rest
    | [] -> ()
  in
  declare_objects structure.str_type;
  List.iter (of_item scope ~prefix) structure.str_items;
  Structure (scope, structure.str_type)

let define_locally scope ~prefix : Compat.local_definition -> unit = function
  | `Module (id, body) -> bind_module scope id (Lazy.from_val (of_module scope ~name:(qualify prefix id) body))
  | `Item item -> of_item scope ~prefix item

let define_unnamed scope ~name expression = ignore (of_module scope ~name expression : meaning)

let of_generic_body outer ~name body =
  let scope = nested ~origin:No_argument outer in
  define_unnamed scope ~name body;
  scope

let members scope ~name module_type =
  match of_module_type scope ~name module_type with
  | Structure (inner, signature) -> Some (inner, signature)
  | Functor _ | Unknown -> None

let unknown = Unknown

let of_units read =
  let meanings = Hashtbl.create 256 in
  let rec evaluate prefix : Build_files.compiled option -> meaning = function
    | Some { implementation = Some structure; _ } -> of_structure (create find_unit) ~prefix structure
    | Some { interface; _ } -> of_signature (create find_unit) ~prefix interface
    | None -> Unknown
  and find_with read name =
    if not (Hashtbl.mem meanings name) then Hashtbl.add meanings name (lazy (evaluate name (read name)));
    try Lazy.force (Hashtbl.find meanings name) with Lazy.Undefined -> Unknown
  and find_unit name = find_with read name in
  fun name compiled ->
    match find_with (fun _ -> Some compiled) name with
    | Structure (scope, _) -> scope
    | Functor _ | Unknown -> create find_unit
