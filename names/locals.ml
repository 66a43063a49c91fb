open Outline

type candidate = Held of Outline.value | Argument of Outline.value | Own_closure | Anything

(* OCaml 4 has 8 bits for a start column and 10 for an end column. *)
let same_column ~greatest recorded column = recorded = column || (recorded = greatest && column > greatest)

let is_at (place : Request.place) node =
  let has_columns (_, first, last) =
    same_column ~greatest:255 place.start_column first && same_column ~greatest:1023 place.end_column last
  in
  List.exists has_columns (Sites.places node.location)

let defined_function node =
  match node with { kind = Binding; binds = [ id ]; children = [ ({ kind = Function; _ } as body) ]; _ } -> Some (id, body) | _ -> None

(* Where only a function's name is known, its first child stands for a place in it. *)
let finder outline =
  let by_line = Hashtbl.create 1024 in
  let by_name = Hashtbl.create 256 in
  let note node =
    Hashtbl.add by_line node.location.loc_start.pos_lnum node;
    Option.iter (fun (id, body) -> Hashtbl.add by_name (Ident.name id) body) (defined_function node)
  in
  List.iter note outline.nodes;
  let insides = List.filter_map (fun node -> if node.kind = Function then List.nth_opt node.children 0 else None) in
  fun (place : Request.place) ->
    let is_in_file node = Filename.basename node.location.loc_start.pos_fname = Filename.basename place.file in
    let on_line = List.filter is_in_file (Hashtbl.find_all by_line place.line) in
    if place.line = 0 then insides (Hashtbl.find_all by_name (List.hd (List.rev (String.split_on_char '.' place.code))))
    else List.filter (fun node -> node.kind <> Binding && is_at place node) on_line

(* Before OCaml 5.2 a function has one parameter in the typed tree, and the compiler joins those that are nested. *)
let joins_functions = Scanf.sscanf Sys.ocaml_version "%d.%d" (fun major minor -> (major, minor) < (5, 2))

let joined_body = function
  | { kind = Function; children = [ { kind = Case; children = [ ({ kind = Function; children = { kind = Case; _ } :: _; _ } as inner) ]; _ } ]; _ }
    when joins_functions ->
      Some inner
  | _ -> None

let rec outermost_joined node =
  match node.parent with
  | Some { parent = Some outer; _ } when Option.is_some (joined_body outer) -> outermost_joined outer
  | _ -> node

let rec function_around node =
  match node.parent with
  | Some ({ kind = Function; _ } as found) -> Some (outermost_joined found)
  | Some parent -> function_around parent
  | None -> None

let rec parameters node =
  let by_cases = match List.find_opt (fun child -> child.kind = Case) node.children with Some case -> case.patterns | None -> [] in
  node.patterns @ by_cases @ Option.fold (joined_body node) ~none:[] ~some:parameters

let rec gather select set node =
  List.fold_left (gather select) (List.fold_right Ident.Set.add (select node) set) node.children

let bound_in = List.fold_left (gather (fun node -> node.binds)) Ident.Set.empty

let free_in outline nodes =
  Ident.Set.diff (List.fold_left (gather (fun node -> node.uses)) Ident.Set.empty nodes) (bound_in nodes)
  |> Ident.Set.filter (fun id -> not (Ident.global id || Ident.Tbl.mem outline.globals id))

(* A local function that is only ever called may become a part of the function around it. *)
let dissolvable outline id =
  match Ident.Tbl.find_opt outline.variables id with
  | Some { escapes = false; binder = { parent = Some { kind = Let { is_recursive = false }; parent = Some { kind; _ }; _ }; _ } as binder; _ }
    when kind <> Top && kind <> Structure ->
      Option.map snd (defined_function binder)
  | _ -> None

let may_dissolve outline node =
  match Option.bind node.parent defined_function with Some (id, _) -> Option.is_some (dissolvable outline id) | None -> false

let rec with_dissolved outline ids =
  let bodies = List.filter_map (dissolvable outline) (Ident.Set.elements ids) in
  let more = Ident.Set.union ids (free_in outline bodies) in
  if Ident.Set.equal more ids then ids else with_dissolved outline more

let held outline id = match Ident.Tbl.find_opt outline.variables id with Some { value; _ } -> Held value | None -> Anything

(* Functions that are defined together share one closure. *)
let captured outline node =
  match node.parent with
  | Some { kind = Binding; parent = Some { kind = Let { is_recursive = true }; children; _ }; _ } ->
      free_in outline (List.filter (fun child -> child.kind = Binding) children)
  | _ -> free_in outline [ node ]

let of_function outline node =
  let rec all_captured node =
    match function_around node with
    | Some outer when may_dissolve outline node -> Ident.Set.union (captured outline node) (all_captured outer)
    | _ -> captured outline node
  in
  let ids = if Config.flambda then with_dissolved outline (all_captured node) else all_captured node in
  let all_but_last = match List.rev (parameters node) with [] -> [] | _ :: others -> others in
  List.map (held outline) (Ident.Set.elements ids) @ List.map (fun value -> Argument value) all_but_last

let rec of_class_around outline node =
  match node with
  | { kind = Class name; patterns; _ } ->
      let environment = if Ident.Set.is_empty (free_in outline [ node ]) then [] else [ Anything ] in
      Some (name, environment @ List.map (fun value -> Held value) patterns)
  | { parent; _ } -> Option.bind parent (of_class_around outline)

(* What may still be needed while one node is evaluated. *)
type needs = { ids : Ident.Set.t; others : candidate list }

let rec after child = function [] -> [] | first :: rest -> if first == child then rest else after child rest
let results nodes = List.filter_map (fun node -> if node.kind = Name then None else Option.map (fun value -> Held value) node.result) nodes

let needed_by outline parent ~child =
  let uses nodes = { ids = free_in outline nodes; others = [] } in
  let others = List.filter (( != ) child) parent.children in
  let later = after child parent.children in
  let is_first = List.hd parent.children == child in
  match (parent.kind, parent.parent) with
  | (Top | Function | Binding), _ -> uses []
  | (Let _ | Sequence), _ -> { ids = Ident.Set.diff (free_in outline later) (bound_in [ child ]); others = [] }
  | Choice, _ -> uses (if is_first then later else [])
  | Case, Some choice when List.length later > 0 -> { ids = Ident.Set.union (free_in outline choice.children) (Ident.Set.of_list parent.binds); others = List.map (fun value -> Held value) parent.patterns }
  | Case, _ -> uses []
  | Loop, _ -> uses parent.children
  | Structure, _ ->
      let members = parent :: List.concat_map (fun item -> item.children) others in
      { ids = Ident.Set.union (free_in outline others) (Ident.Set.of_list (List.concat_map (fun node -> node.binds) members)); others = [] }
  | (Call | Name | Class _ | Other), _ -> { (uses others) with others = results others }

let join left right = { ids = Ident.Set.union left.ids right.ids; others = left.others @ right.others }

(* A function reads what it captured from its closure. *)
let rec needed_around outline needs child =
  match child.parent with
  | None -> needs
  | Some ({ kind = Function; _ } as parent) ->
      let whole = outermost_joined parent in
      let ids = with_dissolved outline needs.ids in
      let outside = Ident.Set.diff ids (bound_in [ whole ]) in
      let others = if Ident.Set.is_empty outside then needs.others else Own_closure :: needs.others in
      if may_dissolve outline whole then needed_around outline { ids; others } whole
      else { ids = (if Config.flambda then ids else Ident.Set.diff ids outside); others }
  | Some parent -> needed_around outline (join needs (needed_by outline parent ~child)) parent

(* A pattern's variable may be read from the matched value only where it is used, and a local [ref] needs no block. *)
let of_frame outline node =
  let own =
    if node.kind = Call then { ids = Ident.Set.empty; others = [] }
    else { ids = free_in outline [ node ]; others = Anything :: results node.children }
  in
  let needs = needed_around outline own node in
  let variables = List.filter_map (Ident.Tbl.find_opt outline.variables) (Ident.Set.elements needs.ids) in
  let wholes = List.concat_map (fun variable -> variable.wholes) variables in
  let ids = List.fold_left (fun ids -> function Variable id -> Ident.Set.add id ids | Unnamed _ -> ids) needs.ids wholes in
  let unnamed = List.filter_map (function Unnamed value -> Some value | Variable _ -> None) wholes in
  let referents = List.filter_map (fun variable -> variable.referent) variables in
  List.map (held outline) (Ident.Set.elements ids) @ List.map (fun value -> Held value) (unnamed @ referents) @ needs.others

let of_interpreted_frame outline node =
  let is_local id = Ident.Tbl.mem outline.variables id && not (Ident.Tbl.mem outline.globals id) in
  let bound node = List.map (held outline) (List.filter is_local node.binds) @ List.map (fun value -> Held value) node.patterns in
  let pushed = function
    | { kind = Name; uses = [ id ]; _ } when is_local id && match held outline id with Held { contents = Value _; _ } -> true | _ -> false ->
        [ held outline id ]
    | { result; _ } -> Option.fold result ~none:[] ~some:(fun value -> [ Held value ])
  in
  let rec before child = function first :: rest when first != child -> first :: before child rest | _ -> [] in
  let rec around child =
    match child.parent with
    | None | Some { kind = Top; _ } -> []
    | Some ({ kind = Function; _ } as parent) when outermost_joined parent == parent -> Own_closure :: bound parent
    | Some parent ->
        let earlier = before child parent.children in
        let beside =
          match parent.kind with
          | Let _ -> List.concat_map bound earlier
          | Structure -> List.concat_map bound (earlier @ List.concat_map (fun item -> item.children) earlier)
          | Call | Class _ | Other -> List.concat_map pushed (List.filter (( != ) child) parent.children)
          | _ -> []
        in
        (if parent.kind = Binding then [] else bound parent) @ beside @ around parent
  in
  around node @ of_frame outline node
