(* Puts the traced Lwt in scope, and tells it where each call is.

   Types are not known here, so [>>=] and [let*] may be another monad's. The site is therefore passed on the side, by the
   call's first argument, which OCaml evaluates last; a function that is not Lwt's ignores it. *)
open Ppxlib
open Ast_builder.Default

let site ~loc { Origins.awaited; returned } =
  let loc = { loc with loc_ghost = true } in
  [%expr
    Stdlib.__FUNCTION__,
    [%e estring ~loc loc.loc_start.pos_fname],
    [%e eint ~loc loc.loc_start.pos_lnum],
    [%e elist ~loc (List.map (estring ~loc) awaited)],
    [%e estring ~loc returned]]

(* A sequence keeps the type that is expected of the argument, but serves only if the argument calls nothing. *)
let with_site site argument =
  let loc = { argument.pexp_loc with loc_ghost = true } in
  match argument.pexp_desc with
  | Pexp_apply _ | Pexp_let _ | Pexp_letmodule _ | Pexp_letop _ | Pexp_match _ | Pexp_try _ | Pexp_sequence _
  | Pexp_ifthenelse _ | Pexp_open _ | Pexp_constraint _
  | Pexp_construct ({ txt = Lident "::"; _ }, _) ->
      [%expr Holdfast_lwt.at [%e site] [%e argument]]
  | _ ->
      [%expr
        Holdfast_lwt.here [%e site];
        [%e argument]]

let label = Attribute.declare "holdfast.label" Attribute.Context.expression Ast_pattern.(single_expr_payload __) Fun.id

(* Lwt's libraries are not instrumented, so a function of theirs that waits for callbacks, or for another user of a
   resource, is called through one that sees both. *)
let library_call ~loc called name arguments =
  let through tracer callbacks called =
    let site = site ~loc { awaited = []; returned = Origins.of_callbacks callbacks } in
    Some [%expr [%e evar ~loc ("Holdfast_lwt.Libraries." ^ tracer)] [%e estring ~loc (Longident.name name)] [%e site] [%e called]]
  in
  let starts prefix = String.starts_with ~prefix (Longident.last_exn name) in
  match (name, arguments) with
  | Ldot (Lident "Lwt_list", _), callback :: _ ->
      through (if starts "fold_" then "fold" else if starts "iteri_" || starts "mapi_" then "each_numbered" else "each") [ callback ] called
  | Ldot (Lident "Lwt_unix", "with_timeout"), _ :: callbacks -> through "within" callbacks called
  | (Ldot (Lident "Lwt_mutex", "with_lock") | Ldot (Lident "Lwt_pool", "use")), _ :: callbacks -> through "holding" callbacks called
  | (Ldot (Lident "Lwt_mutex", "lock") | Ldot (Lident "Lwt_condition", "wait") | Ldot (Lident "Lwt_mvar", "take")), [ _ ] ->
      through "acquiring" [] [%expr fun resource -> [%e called] resource]
  | Ldot (Lident "Lwt_mutex", "unlock"), [ _ ] -> Some [%expr Holdfast_lwt.Libraries.releasing [%e called]]
  | (Ldot (Lident "Lwt_condition", ("signal" | "broadcast")) | Ldot (Lident "Lwt_mvar", "put")), [ _; _ ] ->
      Some [%expr Holdfast_lwt.Libraries.releasing [%e called]]
  | _ -> None

let is_unlabelled (label, _) = label = Nolabel

let instrument =
  object (self)
    inherit Ast_traverse.map as super
    val mutable variables : Origins.variables = []

    (* An attribute's payload is not code of the program. *)
    method! attribute attribute = attribute

    (* A variable hides its namesakes from here to the end of the enclosing expression, which is at least its scope. *)
    method! pattern pattern =
      (match pattern.ppat_desc with
      | Ppat_var name | Ppat_alias (_, name) -> variables <- (name.txt, "") :: variables
      | _ -> ());
      super#pattern pattern

    method private local_definitions flag bindings body =
      let named binding =
        match binding.pvb_pat.ppat_desc with Ppat_var name -> Some (name.txt, Origins.of_promise variables binding.pvb_expr) | _ -> None
      in
      let defined = List.filter_map named bindings in
      let bindings = List.map self#value_binding bindings in
      variables <- defined @ variables;
      Pexp_let (flag, bindings, self#expression body)

    (* Each [and*] is called just after its right operand is computed, and the [let*] after the last of them. *)
    method private binding_operators ~loc original =
      let origin binding = Origins.of_promise variables binding.pbop_exp in
      let first = origin original.let_ and returned = Origins.of_body original.body in
      let later = List.mapi (fun index binding -> [ (if index = 0 then first else ""); origin binding ]) original.ands in
      let located awaited binding = { binding with pbop_exp = with_site (site ~loc { awaited; returned }) binding.pbop_exp } in
      let { let_; ands; body } = super#letop original in
      Pexp_letop { let_ = (if ands = [] then located [ first ] let_ else let_); ands = List.map2 located later ands; body }

    method private call ~loc called name written =
      let operands = List.map snd written in
      let arguments = List.map (fun (label, argument) -> (label, self#expression argument)) written in
      match (called, arguments) with
      | [%expr Lwt_main.run], [ (Nolabel, promise) ] ->
          let main =
            [%expr
              Holdfast_lwt.main [%e self#site_of ~loc (List.hd operands)] ~before_iteration:Lwt_main.Enter_iter_hooks.add_last
                ~after_iteration:Lwt_main.Leave_iter_hooks.add_first [%e promise]]
          in
          Pexp_apply (called, [ (Nolabel, main) ])
      | _, (Nolabel, first) :: rest when Origins.is_lwt_call name ->
          Pexp_apply (called, (Nolabel, with_site (site ~loc:called.pexp_loc (Origins.of_call variables name operands)) first) :: rest)
      | _ when List.for_all is_unlabelled written ->
          Pexp_apply (Option.value (library_call ~loc called name operands) ~default:called, arguments)
      | _ -> Pexp_apply (called, arguments)

    method private site_of ~loc promise = site ~loc { awaited = [ Origins.of_promise variables promise ]; returned = "" }

    method private unlabelled expression =
      let loc = { expression.pexp_loc with loc_ghost = true } and outer = variables in
      let pexp_desc =
        match expression.pexp_desc with
        | Pexp_apply (({ pexp_desc = Pexp_ident name; _ } as called), arguments) -> self#call ~loc called name.txt arguments
        | Pexp_let (flag, bindings, body) -> self#local_definitions flag bindings body
        | Pexp_letop operators -> self#binding_operators ~loc operators
        | other -> super#expression_desc other
      in
      variables <- outer;
      { expression with pexp_desc }

    method! expression expression =
      match Attribute.consume label expression with
      | None -> self#unlabelled expression
      | Some (promise, name) ->
          let loc = { promise.pexp_loc with loc_ghost = true } in
          [%expr Holdfast_lwt.label [%e self#site_of ~loc promise] [%e name] [%e self#unlabelled promise]]
  end

let implementation structure =
  let loc = Location.none in
  [%stri open! Holdfast_lwt.Shadow [@@ocaml.warning "-33-66"]] :: instrument#structure structure

(* After the other rewriters, to see what let%lwt became. *)
let () = Driver.register_transformation "holdfast.lwt" ~instrument:(Driver.Instrument.make implementation ~position:After)
