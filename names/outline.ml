(* The typed tree changes with each version of the compiler. So this takes apart few of its constructors, and leaves the
   children of the others to the compiler's own iterator. *)

open Typedtree

type value = { label : string; path : string; contents : Slots.contents; scope : Scope.t; functor_body : Location.t option }

type kind =
  | Function
  | Call
  | Name
  | Let of { is_recursive : bool }
  | Binding
  | Sequence
  | Choice
  | Case
  | Loop
  | Structure
  | Class of string
  | Top
  | Other

type node = {
  kind : kind;
  location : Location.t;
  result : value option;
  parent : node option;
  mutable children : node list;
  mutable uses : Ident.t list;
  mutable binds : Ident.t list;
  mutable patterns : value list;
}

type whole = Variable of Ident.t | Unnamed of value
type variable = { value : value; binder : node; wholes : whole list; mutable referent : value option; mutable escapes : bool }
type t = { nodes : node list; variables : variable Ident.Tbl.t; globals : unit Ident.Tbl.t }

type context = {
  node : node;
  within : Scope.t;
  prefix : string;
  innermost_functor : Location.t option;
  around : whole list option;  (** [None] outside a pattern *)
  matched : Ident.t option;  (** a name for all that the next pattern matches *)
}

type walk = { mutable at : context; mutable visited : node list; found : variable Ident.Tbl.t }

let default = Tast_iterator.default_iterator

let value ?(label = "") { at; _ } contents =
  let path = match contents with Slots.Module _ | Extension _ -> at.prefix ^ "." ^ label | Value _ | Other -> "" in
  { label; path; contents; scope = at.within; functor_body = at.innermost_functor }

let with_context walk context action =
  let outer = walk.at in
  walk.at <- context;
  action ();
  walk.at <- outer

let new_node ?parent ?result kind location = { kind; location; result; parent; children = []; uses = []; binds = []; patterns = [] }

let with_node walk ?result kind location action =
  let parent = walk.at.node in
  let node = new_node ~parent ?result kind location in
  parent.children <- node :: parent.children;
  walk.visited <- node :: walk.visited;
  with_context walk { walk.at with node; around = None; matched = None } action;
  node.children <- List.rev node.children

let bind ?(wholes = []) walk id contents =
  let binder = walk.at.node in
  let value = value ~label:(Ident.name id) walk contents in
  binder.binds <- id :: binder.binds;
  Ident.Tbl.replace walk.found id { value; binder; wholes; referent = None; escapes = false }

let use walk path =
  let node = walk.at.node in
  let is_called = match node.parent with Some { kind = Call; children = [ first ]; _ } -> first == node | _ -> false in
  let note id =
    node.uses <- id :: node.uses;
    if not is_called then Option.iter (fun variable -> variable.escapes <- true) (Ident.Tbl.find_opt walk.found id)
  in
  List.iter note (Path.heads path)

let primitive_of expression =
  match expression.exp_desc with
  | Texp_apply ({ exp_desc = Texp_ident (_, _, { val_kind = Val_prim { prim_name; _ }; _ }); _ }, _) -> Some prim_name
  | _ -> None

let kind_of expression =
  match expression.exp_desc with
  | Texp_function _ | Texp_lazy _ -> Function
  | Texp_apply _ -> (
      match primitive_of expression with None | Some ("%apply" | "%revapply") -> Call | Some _ -> Other)
  | Texp_ident _ | Texp_constant _ -> Name
  | Texp_let (flag, _, _) -> Let { is_recursive = flag = Recursive }
  | Texp_sequence _ -> Sequence
  | Texp_match _ | Texp_try _ | Texp_ifthenelse _ -> Choice
  | Texp_while _ | Texp_for _ -> Loop
  | Texp_object _ -> Class ""
  | _ -> Other

let rec name_of_module expression =
  match expression.mod_desc with
  | Tmod_ident (path, _) -> Path.name path
  | Tmod_apply (callee, argument, _) -> name_of_module callee ^ "(" ^ name_of_module argument ^ ")"
  | Tmod_constraint (inner, _, _, _) -> name_of_module inner
  | _ -> "_"

let define_modules walk expression =
  let { within; prefix; _ } = walk.at in
  let definition = Compat.local_definition expression in
  Option.iter (Scope.define_locally within ~prefix) definition;
  match (definition, expression.exp_desc) with
  | Some (`Module (id, body)), _ -> bind walk id (Module (id, body.mod_type))
  | _, Texp_pack packed ->
      let name = match name_of_module packed with "_" -> prefix ^ "._" | name -> name in
      Scope.define_unnamed within ~name packed
  | _ -> ()

let visit_expression walk ~visit iterator expression =
  with_node walk ~result:(value walk (Value expression.exp_type)) (kind_of expression) expression.exp_loc @@ fun () ->
  define_modules walk expression;
  visit walk.at.within expression;
  (match expression.exp_desc with
  | Texp_ident (path, _, _) | Texp_new (path, _, _) | Texp_instvar (path, _, _) | Texp_setinstvar (path, _, _, _) ->
      use walk path
  | Texp_for (id, _, _, _, _, _) -> bind walk id (Value Predef.type_int)
  | _ -> ());
  match expression.exp_desc with
  | Texp_letop { let_; ands; body; _ } ->
      List.iter (fun operand -> use walk operand.bop_op_path) (let_ :: ands);
      List.iter (iterator.Tast_iterator.binding_op iterator) (let_ :: ands);
      with_node walk Function Location.none (fun () -> iterator.case iterator body)
  | _ -> default.expr iterator expression

let visit_case walk iterator case =
  let matched =
    match (walk.at.node.kind, List.rev walk.at.node.children) with
    | Choice, { kind = Name; uses = [ id ]; _ } :: _ -> Some id
    | _ -> None
  in
  with_node walk Case Location.none @@ fun () -> with_context walk { walk.at with matched } (fun () -> default.case iterator case)

let visit_pattern : type k. walk -> Tast_iterator.iterator -> k general_pattern -> unit =
 fun walk iterator pattern ->
  let { node; around; matched; _ } = walk.at in
  let wholes = Option.value around ~default:[] in
  let contents = Slots.Value pattern.pat_type in
  let name =
    match pattern.pat_desc with
    | Tpat_var _ | Tpat_alias _ -> List.nth_opt (List.rev (pat_bound_idents pattern)) 0
    | _ -> None
  in
  if Option.is_none around && node.kind <> Other then
    node.patterns <- node.patterns @ [ value ?label:(Option.map Ident.name name) walk contents ];
  Option.iter (fun id -> bind walk ~wholes id contents) name;
  let inner =
    match (pattern.pat_desc, matched) with
    | Tpat_alias _, _ -> { walk.at with around = Some wholes; matched = name }
    | (Tpat_or _ | Tpat_value _), _ -> { walk.at with around = Some wholes }
    | _, Some id -> { walk.at with around = Some (Variable id :: wholes); matched = None }
    | _, None -> { walk.at with around = Some (Unnamed (value walk contents) :: wholes) }
  in
  with_context walk inner (fun () -> default.pat iterator pattern)

let visit_binding walk iterator binding =
  with_node walk Binding binding.vb_loc @@ fun () ->
  default.value_binding iterator binding;
  match (walk.at.node, primitive_of binding.vb_expr) with
  | { binds = [ id ]; children = [ { children = [ _; { result = Some contents; _ } ]; _ } ]; _ }, Some "%makemutable" ->
      (Ident.Tbl.find walk.found id).referent <- Some { contents with label = Ident.name id }
  | _ -> ()

let visit_item walk iterator item =
  let bind_member member = bind walk (Types.signature_item_id member) (Slots.contents_of member) in
  match item.str_desc with
  | Tstr_value (flag, _) ->
      with_node walk (Let { is_recursive = flag = Recursive }) item.str_loc (fun () -> default.structure_item iterator item)
  | Tstr_include { incl_type = members; _ } | Tstr_open { open_bound_items = members; _ } ->
      List.iter bind_member members;
      default.structure_item iterator item
  | _ -> default.structure_item iterator item

let visit_module_binding walk iterator binding =
  Option.iter (fun id -> bind walk id (Module (id, binding.mb_expr.mod_type))) binding.mb_id;
  let prefix = walk.at.prefix ^ "." ^ Option.fold binding.mb_id ~none:"_" ~some:Ident.name in
  with_context walk { walk.at with prefix } (fun () -> default.module_binding iterator binding)

let visit_module walk ~globals iterator expression =
  let within_node kind = with_node walk kind expression.mod_loc (fun () -> default.module_expr iterator expression) in
  match expression.mod_desc with
  | Tmod_ident (path, _) -> with_node walk Name expression.mod_loc (fun () -> use walk path)
  | Tmod_structure { str_items; _ } ->
      let is_global item = List.exists (Ident.Tbl.mem globals) (Slots.bound_identifiers item) in
      within_node (if List.exists is_global str_items then Top else Structure)
  | Tmod_functor (parameter, body) ->
      let within = Scope.of_generic_body walk.at.within ~name:walk.at.prefix body in
      with_context walk { walk.at with within; innermost_functor = Some body.mod_loc } @@ fun () ->
      with_node walk Function expression.mod_loc @@ fun () ->
      (match parameter with Named (Some id, _, written) -> bind walk id (Module (id, written.mty_type)) | _ -> ());
      iterator.Tast_iterator.module_expr iterator body
  | Tmod_apply _ -> within_node Call
  | _ -> default.module_expr iterator expression

let hold walk ~label contents =
  let rec class_around node = match node with { kind = Class _; _ } | { parent = None; _ } -> node | { parent = Some parent; _ } -> class_around parent in
  let node = class_around walk.at.node in
  node.patterns <- value ~label walk contents :: node.patterns

let visit_class_field walk iterator field =
  (match field.cf_desc with
  | Tcf_val ({ txt = label; _ }, _, _, Tcfk_concrete (_, initial), _) -> hold walk ~label (Value initial.exp_type)
  | Tcf_inherit _ -> hold walk ~label:"" Other
  | _ -> ());
  default.class_field iterator field

(* An object keeps the parameters and the [let] bindings of its class that its methods use. *)
let visit_class_expression walk iterator expression =
  (match expression.cl_desc with
  | Tcl_fun (_, _, kept, _, _) | Tcl_let (_, _, kept, _) ->
      List.iter (fun (id, source) -> hold walk ~label:(Ident.name id) (Value source.exp_type)) kept
  | _ -> ());
  match expression.cl_desc with
  | Tcl_fun _ | Tcl_let _ -> with_node walk Other Location.none (fun () -> default.class_expr iterator expression)
  | _ -> default.class_expr iterator expression

let visit_class walk iterator declaration =
  with_node walk (Class (walk.at.prefix ^ "." ^ declaration.ci_id_name.txt)) Location.none (fun () ->
      default.class_declaration iterator declaration)

let rec note_globals globals structure =
  let note item =
    List.iter (fun id -> Ident.Tbl.replace globals id ()) (Slots.bound_identifiers item);
    Option.iter (fun (_, inner) -> note_globals globals inner) (Slots.inner_structure ~prefix:"" item)
  in
  List.iter note structure.str_items

let of_structure scope ~unit_name ~visit structure =
  let globals = Ident.Tbl.create 64 in
  note_globals globals structure;
  let node = new_node Top Location.none in
  let at = { node; within = scope; prefix = unit_name; innermost_functor = None; around = None; matched = None } in
  let walk = { at; visited = []; found = Ident.Tbl.create 1024 } in
  let skip _ _ = () in
  let iterator =
    {
      default with
      expr = visit_expression walk ~visit;
      case = (fun iterator case -> visit_case walk iterator case);
      pat = (fun iterator pattern -> visit_pattern walk iterator pattern);
      value_binding = visit_binding walk;
      structure_item = visit_item walk;
      module_binding = visit_module_binding walk;
      module_expr = visit_module walk ~globals;
      class_declaration = visit_class walk;
      class_expr = visit_class_expression walk;
      class_field = visit_class_field walk;
      class_structure = (fun iterator body -> with_node walk Other Location.none (fun () -> default.class_structure iterator body));
      module_type = skip;
      typ = skip;
    }
  in
  iterator.structure iterator structure;
  { nodes = walk.visited; variables = walk.found; globals }
