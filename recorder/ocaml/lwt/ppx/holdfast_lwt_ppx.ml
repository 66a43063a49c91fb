(* Puts the traced Lwt in scope, and tells it where each call is.

   Types are not known here, so [>>=] and [let*] may be another monad's. The site is therefore passed on the side, by the
   call's first argument, which OCaml evaluates last; a function that is not Lwt's ignores it. *)
open Ppxlib
open Ast_builder.Default

let operators = [ ">>="; ">|="; "<&>"; "<?>"; "=<<"; "=|<" ]

let is_lwt_call = function
  | Lident name | Ldot (Ldot (Lident "Lwt", "Infix"), name) -> List.mem name operators
  | Ldot (Lident "Lwt", name) -> not (List.exists (fun prefix -> String.starts_with ~prefix name) [ "return"; "fail"; "wakeup" ])
  | _ -> false

(* The function that an expression calls, unless that is Lwt's or an operator. *)
let callee expression =
  match expression.pexp_desc with
  | Pexp_apply ({ pexp_desc = Pexp_ident { txt = (Lident last | Ldot (_, last)) as name; _ }; _ }, _)
    when (not (is_lwt_call name)) && last.[0] >= 'a' && last.[0] <= 'z' ->
      Longident.name name
  | _ -> ""

let site ~loc ~awaited =
  let loc = { loc with loc_ghost = true } in
  let origin = Option.value ~default:"" (List.find_opt (( <> ) "") (List.map callee awaited)) in
  [%expr Stdlib.__FUNCTION__, [%e estring ~loc loc.loc_start.pos_fname], [%e eint ~loc loc.loc_start.pos_lnum], [%e estring ~loc origin]]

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

let instrument =
  object (self)
    inherit Ast_traverse.map as super

    (* An attribute's payload is not code of the program. *)
    method! attribute attribute = attribute

    method private call original =
      let loc = { original.pexp_loc with loc_ghost = true } in
      let expression = super#expression original in
      match (original.pexp_desc, expression.pexp_desc) with
      | Pexp_apply (_, [ (Nolabel, awaited) ]), Pexp_apply (([%expr Lwt_main.run] as run), [ (_, promise) ]) ->
          [%expr
            [%e run]
              (Holdfast_lwt.main [%e site ~loc ~awaited:[ awaited ]] ~before_iteration:Lwt_main.Enter_iter_hooks.add_last
                 ~after_iteration:Lwt_main.Leave_iter_hooks.add_first [%e promise])]
      | Pexp_apply (_, arguments), Pexp_apply (({ pexp_desc = Pexp_ident { txt; loc }; _ } as called), (Nolabel, first) :: rest)
        when is_lwt_call txt ->
          let first = with_site (site ~loc ~awaited:(List.map snd arguments)) first in
          { expression with pexp_desc = Pexp_apply (called, (Nolabel, first) :: rest) }
      | Pexp_letop { let_ = { pbop_exp = awaited; _ }; _ }, Pexp_letop ({ let_; _ } as binding) ->
          let pbop_exp = with_site (site ~loc ~awaited:[ awaited ]) let_.pbop_exp in
          { expression with pexp_desc = Pexp_letop { binding with let_ = { let_ with pbop_exp } } }
      | _ -> expression

    method! expression expression =
      match Attribute.consume label expression with
      | None -> self#call expression
      | Some (promise, name) ->
          let loc = { promise.pexp_loc with loc_ghost = true } in
          [%expr Holdfast_lwt.label [%e site ~loc ~awaited:[ promise ]] [%e name] [%e self#call promise]]
  end

let implementation structure =
  let loc = Location.none in
  [%stri open! Holdfast_lwt.Shadow [@@ocaml.warning "-33-66"]] :: instrument#structure structure

(* After the other rewriters, to see what let%lwt became. *)
let () = Driver.register_transformation "holdfast.lwt" ~instrument:(Driver.Instrument.make implementation ~position:After)
