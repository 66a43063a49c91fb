type number = int
type field = { label : string; contents : number }
type case = { tag : int; size : int; fields : field list }
type layout = { name : string; cell : string; is_partial : bool; cases : case list; otherwise : number option }

(* A type with its abbreviations expanded. Equal terms are one value. *)
type term = { number : number; text : string; depth : int; partial : bool; head : head; arguments : term list }

and head =
  | Opaque of string
  | Function
  | Tuple of string option list  (** each part's label *)
  | Predefined of string
  | Declared of Scope.declaration

type t = { terms : (string, term) Hashtbl.t; pending : term Queue.t; mutable count : int }

(* A type such as ['a t = Nest of ('a * 'a) t] has instances without end. *)
let max_depth = 8
let max_expansions = 40
let max_text_bytes = 200
let max_types = 200_000
let create () = { terms = Hashtbl.create 1024; pending = Queue.create (); count = 0 }
let unknown = { number = 0; text = "_"; depth = 0; partial = true; head = Opaque "_"; arguments = [] }

let spell name =
  let without prefix name =
    let start = if String.starts_with ~prefix name then String.length prefix else 0 in
    String.sub name start (String.length name - start)
  in
  match List.fold_right without [ "Stdlib."; "Stdlib__"; "Dune__exe__" ] name with
  | "CamlinternalAtomic.t" -> "Atomic.t"
  | name -> name

let text_of head arguments =
  let operand term = match term.head with Tuple _ | Function -> "(" ^ term.text ^ ")" | _ -> term.text in
  let applied name =
    match arguments with
    | [] -> name
    | [ argument ] -> operand argument ^ " " ^ name
    | _ -> "(" ^ String.concat ", " (List.map (fun term -> term.text) arguments) ^ ") " ^ name
  in
  let part label term = Option.fold label ~none:"" ~some:(fun label -> label ^ ":") ^ operand term in
  match head with
  | Function -> "_ -> _"
  | Tuple labels -> String.concat " * " (List.map2 part labels arguments)
  | Opaque name | Predefined name -> applied name
  | Declared declaration -> applied (spell declaration.name)

let make table head arguments =
  let is_small term = term.depth < max_depth && String.length term.text < max_text_bytes in
  let arguments = List.map (fun term -> if is_small term then term else unknown) arguments in
  let text = text_of head arguments in
  let identity = match head with Declared declaration -> declaration.number | Opaque _ -> -1 | _ -> 0 in
  let numbers = identity :: List.map (fun term -> term.number) arguments in
  let key = String.concat " " (text :: List.map string_of_int numbers) in
  match Hashtbl.find_opt table.terms key with
  | Some term -> term
  | None when table.count >= max_types -> unknown
  | None ->
      let depth = 1 + List.fold_left (fun depth term -> max depth term.depth) 0 arguments in
      let number = match head with Opaque _ -> 0 | _ -> table.count + 1 in
      let term = { number; text; depth; partial = List.exists (fun term -> term.partial) arguments; head; arguments } in
      Hashtbl.add table.terms key term;
      if number <> 0 then (
        table.count <- number;
        Queue.add term table.pending);
      term

let predefined =
  [ "int"; "char"; "bool"; "unit"; "string"; "bytes"; "float"; "floatarray" ]
  @ [ "int32"; "int64"; "nativeint"; "list"; "option"; "array"; "iarray"; "lazy_t" ]

(* A record in some versions and abstract in others. *)
let atomic_types = [ "Stdlib__Atomic.t"; "CamlinternalAtomic.t" ]

let bind (declaration : Scope.declaration) arguments =
  List.combine (List.map Compat.identify declaration.definition.type_params) arguments

let unboxed_contents : Types.type_declaration -> _ = function
  | { type_kind = Type_record ([ { ld_type; _ } ], Record_unboxed _); _ }
  | { type_kind = Type_variant ([ { cd_args = Cstr_record [ { ld_type; _ } ]; _ } ], Variant_unboxed); _ } ->
      Some ld_type
  | { type_kind = Type_variant ([ { cd_args = Cstr_tuple [ contents ]; _ } ], Variant_unboxed); _ } -> Some contents
  | _ -> None

let rec evaluate table ~fuel scope variables expression =
  let inner = evaluate table ~fuel:(fuel - 1) scope variables in
  match Compat.describe expression with
  | _ when fuel = 0 -> unknown
  | Function -> make table Function []
  | Tuple parts -> make table (Tuple (List.map fst parts)) (List.map (fun (_, part) -> inner part) parts)
  | Other (Tvar _) -> Option.value (List.assoc_opt (Compat.identify expression) variables) ~default:unknown
  | Other (Tpoly (body, _)) -> inner body
  | Other (Tconstr (Pident id, arguments, _)) when Ident.is_predef id ->
      let name = Ident.name id in
      make table (if List.mem name predefined then Predefined name else Opaque name) (List.map inner arguments)
  | Other (Tconstr (path, arguments, _)) -> (
      match Scope.find_type scope path with
      | Some declaration when declaration.definition.type_arity = List.length arguments ->
          instantiate table ~fuel declaration (List.map inner arguments)
      | Some _ | None -> unknown)
  | Other _ -> unknown

and instantiate table ~fuel (declaration : Scope.declaration) arguments =
  let expand = evaluate table ~fuel:(fuel - 1) declaration.scope (bind declaration arguments) in
  let definition = declaration.definition in
  let name = spell declaration.name in
  match (Option.map expand definition.type_manifest, unboxed_contents definition, definition.type_kind) with
  | Some term, _, _ when term != unknown -> term
  | _, Some contents, _ -> expand contents
  | _ when List.mem declaration.name atomic_types -> make table (Predefined name) arguments
  | _, None, (Type_record _ | Type_variant _) -> make table (Declared declaration) arguments
  | _ -> make table (Opaque name) arguments

let number table scope expression = (evaluate table ~fuel:max_expansions scope [] expression).number
let field label (term : term) = { label; contents = term.number }
let block tag fields = { tag; size = List.length fields; fields }
let any_size ?(fields = []) tag = { tag; size = 0; fields }
let forcing_tag = 244

let predefined_cases name arguments =
  match (name, arguments) with
  | ("string" | "bytes"), _ -> [ any_size Obj.string_tag ]
  | "float", _ -> [ any_size Obj.double_tag ]
  | "floatarray", _ -> [ any_size Obj.double_array_tag ]
  | ("int32" | "int64" | "nativeint"), _ -> [ any_size Obj.custom_tag ]
  | "option", [ contents ] -> [ block 0 [ field "Some" contents ] ]
  (* [Atomic.make_contended] pads the block. *)
  | "Atomic.t", [ contents ] -> [ block 0 [ field "contents" contents ]; any_size 0 ~fields:[ field "" contents ] ]
  | ("array" | "iarray"), [ element ] -> [ any_size 0 ~fields:[ field "" element ]; any_size Obj.double_array_tag ]
  | "lazy_t", [ result ] -> [ any_size Obj.lazy_tag; any_size forcing_tag; block Obj.forward_tag [ field "" result ] ]
  | _ -> []

let declared_cases table (declaration : Scope.declaration) arguments =
  let term_of = evaluate table ~fuel:max_expansions declaration.scope (bind declaration arguments) in
  let labelled prefix =
    List.map (fun { Types.ld_id; ld_type; _ } -> field (prefix ^ Ident.name ld_id) (term_of ld_type))
  in
  let constructor_fields { Types.cd_id; cd_args; _ } =
    let name = Ident.name cd_id in
    match cd_args with
    | Cstr_record labels -> labelled (name ^ ".") labels
    | Cstr_tuple [ contents ] -> [ field name (term_of contents) ]
    | Cstr_tuple parts -> List.mapi (fun index part -> field (Printf.sprintf "%s.%d" name index) (term_of part)) parts
  in
  match declaration.definition.type_kind with
  | Type_record (_, Record_float) -> [ any_size Obj.double_array_tag ]
  | Type_record (labels, _) -> [ block 0 (labelled "" labels) ]
  | Type_variant (constructors, _) ->
      List.map constructor_fields constructors |> List.filter (( <> ) []) |> List.mapi block
  | _ -> []

(* The standard library's containers are one cell each: their mutable insides don't count. *)
let cell_of (declaration : Scope.declaration) =
  let has_mutable = List.exists (fun label -> label.Types.ld_mutable = Mutable) in
  let is_mutable { Types.cd_args; _ } = match cd_args with Cstr_record labels -> has_mutable labels | _ -> false in
  match (spell declaration.name, declaration.definition.type_kind) with
  | "ref", _ -> "ref"
  | (("Hashtbl.t" | "Queue.t" | "Stack.t" | "Buffer.t") as name), _ -> Filename.remove_extension name
  | _ when String.starts_with ~prefix:"Stdlib__" declaration.name -> ""
  | name, Type_record (labels, _) when has_mutable labels -> "mutable " ^ name
  | name, Type_variant (constructors, _) when List.exists is_mutable constructors -> "mutable " ^ name
  | _ -> ""

let layout_of table term =
  let layout = { name = term.text; cell = ""; is_partial = term.partial; cases = []; otherwise = None } in
  match (term.head, term.arguments) with
  | Opaque _, _ -> layout
  | Function, _ -> { layout with name = ""; cases = [ any_size Obj.closure_tag ] }
  | Tuple labels, parts ->
      let part label = field (Option.value label ~default:"") in
      { layout with cases = [ block 0 (List.map2 part labels parts) ] }
  | Predefined "list", [ element ] -> { layout with cases = [ block 0 [ field "head" element; field "tail" term ] ] }
  | Predefined name, arguments ->
      let otherwise = match (name, arguments) with "lazy_t", [ result ] -> Some result.number | _ -> None in
      { layout with cases = predefined_cases name arguments; otherwise; cell = (if name = "Atomic.t" then name else "") }
  | Declared declaration, arguments ->
      { layout with cases = declared_cases table declaration arguments; cell = cell_of declaration }

let finish table =
  let rec drain layouts =
    match Queue.take_opt table.pending with
    | Some term -> drain (layout_of table term :: layouts)
    | None -> List.rev layouts
  in
  drain []
