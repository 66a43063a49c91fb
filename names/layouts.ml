type number = int
type field = { label : string; contents : number }
type case = { tag : int; size : int; fields : field list }
type role = Plain | Extensible | Constructor_of of number | One_of of number list

type immediates =
  | Unknown
  | Integers
  | Characters
  | Constructors of string list
  | Tags of string list

type layout = {
  name : string;
  cell : string;
  is_partial : bool;
  cases : case list;
  otherwise : number option;
  family : int;
  role : role;
  immediates : immediates;
}

(* A type with its abbreviations expanded. Equal terms are one value. *)
type term = { number : number; text : string; depth : int; partial : bool; head : head; arguments : term list }

and head =
  | Opaque of string
  | Function
  | Tuple of string option list  (** each part's label *)
  | Predefined of string
  | Declared of Scope.declaration
  | Variant of { tags : string list; carrying : string list; is_closed : bool }  (** an argument for each [carrying] *)
  | Package of Scope.t * Path.t
  | Built of layout

type t = {
  terms : (string, term) Hashtbl.t;
  pending : term Queue.t;
  mutable count : int;
  families : (string, int) Hashtbl.t;
  partial_numbers : (number, unit) Hashtbl.t;
}

(* A type such as ['a t = Nest of ('a * 'a) t] has instances without end. *)
let max_depth = 8
let max_expansions = 40
let max_text_bytes = 200
let max_types = 200_000
let max_tags_shown = 4

let create () =
  { terms = Hashtbl.create 1024; pending = Queue.create (); count = 0; families = Hashtbl.create 256; partial_numbers = Hashtbl.create 256 }

let plain name cases = { name; cell = ""; is_partial = false; cases; otherwise = None; family = 0; role = Plain; immediates = Unknown }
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
  | Variant { tags; is_closed; _ } ->
      let shown = List.filteri (fun index _ -> index < max_tags_shown) tags |> List.map (( ^ ) "`") in
      let rest = if List.length tags > max_tags_shown then [ "..." ] else [] in
      (if is_closed then "[ " else "[> ") ^ String.concat " | " (shown @ rest) ^ " ]"
  | Package (_, path) -> "(module " ^ Path.last path ^ ")"
  | Built layout -> layout.name

(* What tells apart the types that have one text and the same arguments. *)
let identity = function
  | Declared declaration -> string_of_int declaration.number
  | Opaque _ -> "opaque"
  | Variant { carrying; _ } -> String.concat "`" carrying
  | Package (scope, path) -> string_of_int (Scope.module_type_number scope path)
  | Built layout -> Digest.string (Marshal.to_string layout [ No_sharing ])
  | Function | Tuple _ | Predefined _ -> ""

let is_vague = function
  | Declared declaration -> Scope.is_generic declaration.scope
  | Variant { is_closed; _ } -> not is_closed
  | Built layout -> layout.is_partial
  | Opaque _ | Function | Tuple _ | Predefined _ | Package _ -> false

let make table head arguments =
  let is_small term = term.depth < max_depth && String.length term.text < max_text_bytes in
  let arguments = List.map (fun term -> if is_small term then term else unknown) arguments in
  let text = text_of head arguments in
  let key = String.concat " " (text :: identity head :: List.map (fun term -> string_of_int term.number) arguments) in
  match Hashtbl.find_opt table.terms key with
  | Some term -> term
  | None when table.count >= max_types -> unknown
  | None ->
      let depth = 1 + List.fold_left (fun depth term -> max depth term.depth) 0 arguments in
      let number = match head with Opaque _ -> 0 | _ -> table.count + 1 in
      let partial = is_vague head || List.exists (fun term -> term.partial) arguments in
      let term = { number; text; depth; partial; head; arguments } in
      Hashtbl.add table.terms key term;
      if partial then Hashtbl.replace table.partial_numbers number ();
      if number <> 0 then (
        table.count <- number;
        Queue.add term table.pending);
      term

let add table layout = (make table (Built layout) []).number
let is_partial table number = number = 0 || Hashtbl.mem table.partial_numbers number
let any_size ?(fields = []) tag = { tag; size = 0; fields }

let predefined =
  [ "int"; "char"; "bool"; "unit"; "string"; "bytes"; "float"; "floatarray" ]
  @ [ "int32"; "int64"; "nativeint"; "list"; "option"; "array"; "iarray"; "lazy_t"; "exn" ]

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

(* These may be recursive, so an abbreviation of one stays as its name. *)
let names_a_row (definition : Types.type_declaration) =
  match Option.map Compat.describe definition.type_manifest with
  | Some (Variant _ | Other (Tobject _)) -> true
  | _ -> false

let objects name = plain name [ any_size Obj.object_tag ]

let rec evaluate table ~fuel scope variables expression =
  let inner = evaluate table ~fuel:(fuel - 1) scope variables in
  match Compat.describe expression with
  | _ when fuel = 0 -> unknown
  | Function -> make table Function []
  | Tuple parts -> make table (Tuple (List.map fst parts)) (List.map (fun (_, part) -> inner part) parts)
  | Variant { tags; is_closed } ->
      let carrying = List.filter (fun (_, arguments) -> List.length arguments > 0) tags in
      (* A row that has no name may contain itself many times. *)
      let argument = function _, [ argument ] -> evaluate table ~fuel:(fuel / 4) scope variables argument | _ -> unknown in
      make table (Variant { tags = List.map fst tags; carrying = List.map fst carrying; is_closed }) (List.map argument carrying)
  | Package path -> make table (Package (scope, path)) []
  | Other (Tobject _) -> make table (Built { (objects "object") with is_partial = true }) []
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
  let manifest = if names_a_row definition then None else definition.type_manifest in
  match (Option.map expand manifest, unboxed_contents definition, definition.type_kind) with
  | _ when names_a_row definition -> make table (Declared declaration) arguments
  | Some term, _, _ when term != unknown -> term
  | _, Some contents, _ -> expand contents
  | _ when List.mem declaration.name atomic_types -> make table (Predefined name) arguments
  | _, None, (Type_record _ | Type_variant _ | Type_open) -> make table (Declared declaration) arguments
  | _ -> make table (Opaque name) arguments

let number table scope expression = (evaluate table ~fuel:max_expansions scope [] expression).number
let field label (term : term) = { label; contents = term.number }
let block tag fields = { tag; size = List.length fields; fields }
let forcing_tag = 244

let extensible_cases = [ any_size 0; any_size Obj.object_tag ]

let one_of table ?otherwise alternatives =
  match List.sort_uniq Int.compare alternatives with
  | [] -> Option.value otherwise ~default:0
  | [ only ] when only <> 0 -> only
  | alternatives ->
      let is_partial = List.for_all (is_partial table) alternatives in
      add table { (plain "" []) with role = One_of alternatives; otherwise; is_partial }

let max_tagged_cases = 255

(* The block holds the hash of its tag, which only a snapshot with contents keeps, and then the argument. The first case
   stands for all tags. *)
let variant_cases table ~carrying ~is_closed (arguments : term list) =
  let label = match carrying with [ only ] when is_closed -> "`" ^ only | _ -> "" in
  let alternatives = List.map (fun (term : term) -> term.number) arguments @ if is_closed then [] else [ 0 ] in
  let case label contents = block 0 [ { label = ""; contents = 0 }; { label; contents } ] in
  let tagged = List.map2 (fun tag (term : term) -> case ("`" ^ tag) term.number) carrying arguments in
  if alternatives = [] then []
  else case label (one_of table alternatives) :: List.filteri (fun index _ -> index < max_tagged_cases) tagged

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

let labelled term_of prefix =
  List.map (fun { Types.ld_id; ld_type; _ } -> field (prefix ^ Ident.name ld_id) (term_of ld_type))

let constructor_fields term_of name : Types.constructor_arguments -> field list = function
  | Cstr_record labels -> labelled term_of (name ^ ".") labels
  | Cstr_tuple [ contents ] -> [ field name (term_of contents) ]
  | Cstr_tuple parts -> List.mapi (fun index part -> field (Printf.sprintf "%s.%d" name index) (term_of part)) parts

(* A GADT's constructor has type variables of its own, in its result. *)
let bind_result result arguments =
  match Compat.describe result with
  | Other (Tconstr (_, parameters, _)) when List.compare_lengths parameters arguments = 0 ->
      List.combine (List.map Compat.identify parameters) arguments
  | _ -> []

let declared_cases table (declaration : Scope.declaration) arguments =
  let term_with = evaluate table ~fuel:max_expansions declaration.scope in
  let term_of = term_with (bind declaration arguments) in
  let fields_of { Types.cd_id; cd_args; cd_res; _ } =
    let term_of = Option.fold cd_res ~none:term_of ~some:(fun result -> term_with (bind_result result arguments)) in
    constructor_fields term_of (Ident.name cd_id) cd_args
  in
  match (declaration.definition.type_kind, declaration.definition.type_manifest) with
  | Type_record (labels, Record_float), _ -> [ any_size Obj.double_array_tag ~fields:(labelled term_of "" labels) ]
  | Type_record (labels, _), _ -> [ block 0 (labelled term_of "" labels) ]
  | Type_variant (constructors, _), _ -> List.map fields_of constructors |> List.filter (( <> ) []) |> List.mapi block
  | Type_open, _ -> extensible_cases
  | _, Some row -> (
      match Compat.describe row with
      | Variant { tags; is_closed } ->
          let carrying = List.filter (fun (_, arguments) -> List.length arguments > 0) tags in
          let argument = function _, [ argument ] -> term_of argument | _ -> unknown in
          variant_cases table ~carrying:(List.map fst carrying) ~is_closed (List.map argument carrying)
      | _ -> [ any_size Obj.object_tag ])
  | _, None -> []

(* The constructor is a block, and the first field of each value that it makes. *)
let of_extension table scope ~name (constructor : Types.extension_constructor) =
  let kind = if Path.same constructor.ext_type_path Predef.path_exn then "exception " else "extension " in
  let own_name = List.hd (List.rev (String.split_on_char '.' name)) in
  let fields = constructor_fields (evaluate table ~fuel:max_expansions scope []) own_name constructor.ext_args in
  let layout = plain (kind ^ spell name) in
  let values = add table (layout [ block 0 (field "" unknown :: fields) ]) in
  add table { (layout [ block Obj.object_tag [ field "" unknown; field "" unknown ] ]) with role = Constructor_of values }

(* The signature gives the order of the fields. The implementation, where it is known, says more of their types. *)
let rec module_cases table scope ~name meaning module_type =
  let field_of scope { Slots.name = label; contents; _ } =
    let name = name ^ "." ^ label in
    let contents =
      match contents with
      | Value written ->
          let scope, expression = Option.value (Scope.member_value meaning label) ~default:(scope, written) in
          number table scope expression
      | Extension written ->
          let scope, constructor = Option.value (Scope.member_extension meaning label) ~default:(scope, written) in
          of_extension table scope ~name constructor
      | Module (_, module_type) -> of_module table scope ~name (Scope.member_module meaning label) module_type
      | Other -> 0
    in
    { label; contents }
  in
  match Scope.members scope ~name module_type with
  | Some (scope, signature) -> (
      match List.map (field_of scope) (Slots.of_signature signature) with [] -> [] | fields -> [ block 0 fields ])
  | None -> []

and of_module table scope ~name meaning module_type =
  match module_cases table scope ~name meaning module_type with
  | [] -> 0
  | cases -> add table { (plain ("module " ^ spell name) cases) with is_partial = Scope.is_generic scope }

let of_slot table scope ~name : Slots.contents -> number = function
  | Value expression -> number table scope expression
  | Module (id, module_type) -> of_module table scope ~name (Scope.local_module scope id) module_type
  | Extension constructor -> of_extension table scope ~name constructor
  | Other -> 0

let rec declare_within table scope path_of signature =
  signature
  |> List.iter @@ function
     | Types.Sig_type (id, _, _, _) -> (
         Scope.find_type scope (path_of id)
         |> Option.iter @@ fun (found : Scope.declaration) ->
            let arguments = List.map (fun _ -> unknown) found.definition.type_params in
            ignore (instantiate table ~fuel:max_expansions found arguments : term))
     | Sig_module (id, _, { md_type = Mty_signature inner; _ }, _, _) ->
         declare_within table scope (fun member -> Path.Pdot (path_of id, Ident.name member)) inner
     | _ -> ()

let declare table scope = declare_within table scope (fun id -> Path.Pident id)
let of_class table name = add table (objects (spell name))
let of_function table = (make table Function []).number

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

(* One value may have several types of one family, and through subtyping several rows, which therefore have none. *)
let family_of table term =
  let numbered key =
    if not (Hashtbl.mem table.families key) then Hashtbl.add table.families key (Hashtbl.length table.families + 1);
    Hashtbl.find table.families key
  in
  match term.head with
  | Tuple _ -> numbered "*"
  | Predefined ("list" | "option" | "array" as name) -> numbered name
  | Declared { definition = { type_kind = Type_record _ | Type_variant _; type_loc = { loc_start; _ }; _ }; _ } ->
      numbered (loc_start.pos_fname ^ string_of_int loc_start.pos_cnum)
  | _ -> 0

let immediates_of = function
  | Predefined "int" -> Integers
  | Predefined "char" -> Characters
  | Predefined "bool" -> Constructors [ "false"; "true" ]
  | Predefined "unit" -> Constructors [ "()" ]
  | Predefined "list" -> Constructors [ "[]" ]
  | Predefined "option" -> Constructors [ "None" ]
  | Variant { tags; _ } -> Tags tags
  | Declared { definition = { type_kind = Type_variant (constructors, _); _ }; _ } ->
      let name_if_constant { Types.cd_id; cd_args; _ } =
        match cd_args with Cstr_tuple [] -> Some (Ident.name cd_id) | _ -> None
      in
      Constructors (List.filter_map name_if_constant constructors)
  | Declared { definition = { type_manifest = Some row; _ }; _ } -> (
      match Compat.describe row with Variant { tags; _ } -> Tags (List.map fst tags) | _ -> Unknown)
  | _ -> Unknown

let layout_of table term =
  let immediates = immediates_of term.head in
  let layout = { (plain term.text []) with is_partial = term.partial; family = family_of table term; immediates } in
  match (term.head, term.arguments) with
  | Opaque _, _ -> layout
  | Built layout, _ -> layout
  | Function, _ -> { layout with name = ""; cases = [ any_size Obj.closure_tag ] }
  | Tuple labels, parts ->
      let part label = field (Option.value label ~default:"") in
      { layout with cases = [ block 0 (List.map2 part labels parts) ] }
  | Variant { carrying; is_closed; _ }, arguments -> { layout with cases = variant_cases table ~carrying ~is_closed arguments }
  | Package (scope, path), _ ->
      let cases = module_cases table scope ~name:(Path.last path) Scope.unknown (Mty_ident path) in
      { layout with cases; otherwise = (if cases = [] then Some 0 else None) }
  | Predefined "list", [ element ] -> { layout with cases = [ block 0 [ field "head" element; field "tail" term ] ] }
  | Predefined "exn", _ -> { layout with cases = extensible_cases; role = Extensible }
  | Predefined name, arguments ->
      let otherwise = match (name, arguments) with "lazy_t", [ result ] -> Some result.number | _ -> None in
      { layout with cases = predefined_cases name arguments; otherwise; cell = (if name = "Atomic.t" then name else "") }
  | Declared declaration, arguments ->
      let role = match declaration.definition.type_kind with Type_open -> Extensible | _ -> Plain in
      { layout with cases = declared_cases table declaration arguments; cell = cell_of declaration; role }

let finish table =
  let rec drain layouts =
    match Queue.take_opt table.pending with
    | Some term -> drain (layout_of table term :: layouts)
    | None -> List.rev layouts
  in
  drain []
