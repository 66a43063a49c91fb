open Typedtree

type site = { line : int; start_column : int; end_column : int; contents : Layouts.number }

let is_inline_record expression =
  match expression.exp_desc with
  | Texp_record { representation = Record_inlined _ | Record_extension _; _ } -> true
  | _ -> false

(* Where the compiler says that the expression's own block is allocated. *)
let allocation expression =
  match expression.exp_desc with
  | Texp_construct (_, _, [ record ]) when is_inline_record record -> Some record.exp_loc
  | Texp_record _ when is_inline_record expression -> None
  | Texp_construct (_, _, _ :: _) | Texp_record _ | Texp_tuple _ | Texp_array _ -> Some expression.exp_loc
  | Texp_apply ({ exp_desc = Texp_ident (_, _, { val_kind = Val_prim { prim_name = "%makemutable"; _ }; _ }); _ }, _) ->
      Some expression.exp_loc
  | _ -> None

(* Versions differ in which line an end column counts from. *)
let places ({ loc_start = first; loc_end = last; _ } : Location.t) =
  List.map
    (fun line_start -> (first.pos_lnum, first.pos_cnum - first.pos_bol, last.pos_cnum - line_start))
    [ first.pos_bol; last.pos_bol ]

type t = (int * int * int, Layouts.number) Hashtbl.t

let create () = Hashtbl.create 256

let visit found layouts scope expression =
  let note contents place =
    let agrees = Option.fold (Hashtbl.find_opt found place) ~none:true ~some:(( = ) contents) in
    Hashtbl.replace found place (if agrees then contents else 0)
  in
  let note_at location = List.iter (note (Layouts.number layouts scope expression.exp_type)) (places location) in
  Option.iter note_at (allocation expression)

let to_list found =
  let keep (line, start_column, end_column) contents sites =
    if contents = 0 || line < 1 || start_column < 0 || end_column < 0 then sites
    else { line; start_column; end_column; contents } :: sites
  in
  Hashtbl.fold keep found []
