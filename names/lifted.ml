(* A lifted block takes its name from the variable that flambda bound last: the source's own if the value comes from a
   call or a choice, but the primitive's if one makes it, as in [let cache = ref []]. *)

open Typedtree

(* What is being computed: the binding [owner] or a part of it. *)
type context = {
  prefix : string;
  owner : string option;
  note : symbol:string -> string -> Types.type_expr -> unit;
}

let children expression =
  let found = ref [] in
  let skip _ _ = () in
  let iterator = { Tast_iterator.default_iterator with expr = (fun _ child -> found := child :: !found); module_expr = skip } in
  Tast_iterator.default_iterator.expr iterator expression;
  List.rev !found

let is_mutable expression =
  match expression.exp_desc with
  | Texp_record { representation = Record_float; _ } -> true
  | _ -> Compat.has_mutable_field expression

(* A block that never changes is itself made static, and only its fields are lifted. *)
let form expression =
  match expression.exp_desc with
  | Texp_apply ({ exp_desc = Texp_ident (_, _, { val_kind = Val_prim _; _ }); _ }, _) | Texp_array _ | Texp_field _ ->
      `Primitive
  | Texp_construct (_, _, [ record ]) when Sites.is_inline_record record && is_mutable record -> `Primitive
  | Texp_record _ when is_mutable expression && not (Sites.is_inline_record expression) -> `Primitive
  | Texp_construct _ | Texp_record _ | Texp_tuple _ | Texp_variant _ -> `Constant_block
  | Texp_lazy _ -> `Lazy
  | Texp_apply _ -> `Call
  | Texp_function _ | Texp_ident _ | Texp_constant _ | Texp_for _ | Texp_while _ | Texp_object _ -> `Nothing_lifted
  | _ -> `Other

let rec result_of expression =
  match expression.exp_desc with Texp_let (_, _, body) | Texp_sequence (_, body) -> result_of body | _ -> expression

let variable binding = match let_bound_idents [ binding ] with [ id ] -> Some id | _ -> None

(* [(x : t)] is typed as an alias of [_]. *)
let is_whole (pattern : pattern) =
  match pattern.pat_desc with Tpat_var _ | Tpat_alias _ -> true | _ -> false

let temporary context = Option.fold context.owner ~none:(context.prefix ^ "(temporary)") ~some:(fun name -> name ^ " (temporary)")

(* [name] is that of the expression's value, and [symbol] its variable's. An exported value is lifted too, and has no other
   holder until the unit has run to its end. *)
let rec visit context ~symbol ~name ~part expression =
  let note symbol = Option.iter (fun name -> context.note ~symbol name expression.exp_type) name in
  match (expression.exp_desc, form expression) with
  | Texp_let (_, bindings, body), _ ->
      let is_result id =
        match (result_of body).exp_desc with Texp_ident (Pident result, _, _) -> Ident.same id result | _ -> false
      in
      let name_of id =
        if is_result id then name
        else Some (Option.fold context.owner ~none:context.prefix ~some:(fun owner -> owner ^ ".") ^ Ident.name id)
      in
      List.iter (visit_binding context ~name_of) bindings;
      visit context ~symbol ~name ~part body
  | Texp_sequence (first, second), _ ->
      visit_operand context (temporary context) first;
      visit context ~symbol ~name ~part second
  | _, `Nothing_lifted -> ()
  | _, `Lazy -> note "(value)"
  | _, `Constant_block -> List.iter (visit_operand context part) (List.rev (children expression))
  | _, ((`Primitive | `Call) as kind) ->
      List.iter (visit_operand context (temporary context)) (List.rev (children expression));
      note (if kind = `Primitive then "(value)" else symbol)
  | _, `Other ->
      List.iter (visit_operand context (temporary context)) (children expression);
      note symbol

and visit_operand context name = visit context ~symbol:"(argument)" ~name:(Some name) ~part:name

and visit_binding context ~name_of binding =
  match variable binding with
  | Some id when is_whole binding.vb_pat ->
      let name = name_of id in
      let part = match (name, context.owner) with Some name, _ | None, Some name -> name | None, None -> temporary context in
      visit context ~symbol:(Ident.name id) ~name ~part binding.vb_expr
  | Some _ | None -> visit_operand context (temporary context) binding.vb_expr

let rec visit_structure ~note ~note_module (prefix, structure) =
  let slot_of = Slots.finder ~prefix structure in
  let visit_top binding =
    let owner = Option.map (fun id -> (slot_of id).Slots.name) (variable binding) in
    visit_binding { prefix; owner; note } ~name_of:(fun _ -> owner) binding
  in
  let visit_item item =
    match (item.str_desc, Slots.inner_structure ~prefix item) with
    | Tstr_value (_, bindings), _ -> List.iter visit_top bindings
    | Tstr_eval (expression, _), _ -> visit_operand { prefix; owner = None; note } (prefix ^ "(temporary)") expression
    | Tstr_include { incl_mod = { mod_desc = Tmod_structure included; _ }; _ }, _ ->
        visit_structure ~note ~note_module (prefix, included)
    | _, Some inner -> visit_structure ~note ~note_module inner
    | Tstr_module { mb_id = Some id; _ }, None -> note_module (Ident.name id) (slot_of id)
    | _, None -> ()
  in
  List.iter visit_item structure.str_items

let of_implementation structure =
  let found = Hashtbl.create 64 in
  let note_module = Hashtbl.add found in
  let note ~symbol name contents = Hashtbl.add found symbol { Slots.name; contents = Value contents; is_spread = false } in
  visit_structure ~note ~note_module ("", structure);
  List.sort_uniq String.compare (List.of_seq (Hashtbl.to_seq_keys found))
  |> List.map (fun symbol -> (symbol, List.rev (Hashtbl.find_all found symbol)))

let of_unit : Build_files.compiled -> _ = function
  | { implementation = Some structure; _ } when Config.flambda -> of_implementation structure
  | _ -> []
