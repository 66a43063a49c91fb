open Ppxlib

type variables = (string * string) list
type t = { awaited : string list; returned : string }

let operators = [ ">>="; ">|="; "<&>"; "<?>"; "=<<"; "=|<" ]

let is_lwt_call = function
  | Lident name | Ldot (Ldot (Lident "Lwt", "Infix"), name) -> List.mem name operators
  | Ldot (Lident "Lwt", name) -> not (List.exists (fun prefix -> String.starts_with ~prefix name) [ "return"; "fail"; "wakeup" ])
  | _ -> false

let is_word name = name.[0] >= 'a' && name.[0] <= 'z'

(* The functions that may give an expression its value. Lwt's own are left out, as their promises need no name. *)
let rec callees expression =
  match expression with
  | [%expr [%e? called] @@ [%e? _]] | [%expr [%e? _] |> [%e? called]] -> called_through called
  | _ -> (
      match expression.pexp_desc with
      | Pexp_apply (called, _) -> called_through called
      | Pexp_let (_, _, last) | Pexp_sequence (_, last) | Pexp_open (_, last) | Pexp_constraint (last, _) -> callees last
      | Pexp_ifthenelse (_, first, Some second) -> callees first @ callees second
      | Pexp_match (_, cases) -> List.concat_map (fun case -> callees case.pc_rhs) cases
      | Pexp_letop _ | Pexp_assert _ | Pexp_ident { txt = Ldot (Lident "Lwt", _); _ } -> []
      | _ -> [ "" ])

and called_through called =
  match called with
  | [%expr raise] | [%expr failwith] | [%expr invalid_arg] -> []
  | [%expr fun [%p? _] -> [%e? body]] -> called_with_more body
  | { pexp_desc = Pexp_ident { txt = Ldot (Lident "Lwt", _); _ }; _ } -> []
  | { pexp_desc = Pexp_ident { txt; _ }; _ } when is_lwt_call txt -> []
  | { pexp_desc = Pexp_ident { txt = (Lident last | Ldot (_, last)) as name; _ }; _ } when is_word last -> [ Longident.name name ]
  | { pexp_desc = Pexp_apply _; _ } -> callees called
  | _ -> [ "" ]

and called_with_more = function [%expr fun [%p? _] -> [%e? body]] -> called_with_more body | body -> callees body

let only names = match List.sort_uniq compare names with [ name ] -> name | _ -> ""
let of_body body = only (callees body)
let of_callbacks callbacks = only (List.concat_map called_through callbacks)

let of_promise variables expression =
  match expression.pexp_desc with
  | Pexp_ident { txt = Lident variable as name; _ } -> (
      match List.assoc_opt variable variables with Some "" | None -> Longident.name name | Some origin -> origin)
  | Pexp_ident { txt = Ldot _ as name; _ } | Pexp_field (_, { txt = name; _ }) -> Longident.name name
  | _ -> of_body expression

let of_list variables list =
  let rec items = function
    | [%expr []] -> Some []
    | [%expr [%e? first] :: [%e? rest]] -> Option.map (List.cons (of_promise variables first)) (items rest)
    | _ -> None
  in
  match list with
  | [%expr List.map [%e? make] [%e? _]] | [%expr List.init [%e? _] [%e? make]] -> [ of_callbacks [ make ] ]
  | _ -> Option.value (items list) ~default:[]

(* The functions that let%lwt calls have further arguments in front, so these count from the end. *)
let of_call variables called arguments =
  let promise = of_promise variables in
  let guarded body callbacks = { awaited = [ of_callbacks [ body ] ]; returned = of_callbacks callbacks } in
  let waits_for awaited = { awaited; returned = "" } in
  match (Longident.last_exn called, List.rev arguments) with
  | (">>=" | "bind" | "backtrace_bind"), next :: first :: _ -> { awaited = [ promise first ]; returned = of_callbacks [ next ] }
  | "=<<", [ first; next ] -> { awaited = [ promise first ]; returned = of_callbacks [ next ] }
  | ("map" | "=|<"), [ first; _ ] -> waits_for [ promise first ]
  | ("map" | "=|<" | "=<<"), _ -> waits_for []
  | ("catch" | "backtrace_catch" | "finalize" | "backtrace_finalize" | "dont_wait"), handler :: body :: _ -> guarded body [ handler ]
  | ("try_bind" | "backtrace_try_bind"), handler :: next :: body :: _ -> guarded body [ next; handler ]
  | "async", [ body ] -> guarded body []
  | ("both" | "<&>" | "<?>"), [ second; first ] -> waits_for [ promise first; promise second ]
  | ("join" | "all" | "choose" | "pick" | "nchoose" | "npick" | "nchoose_split"), [ list ] -> waits_for (of_list variables list)
  | _ -> waits_for [ promise (List.hd arguments) ]
