(* A functor's code serves all its applications, so a variable there has one type for each. The places are therefore
   answered last, and once one is in a functor every later unit is read for its applications. The compiler's own
   functors are spared that: nearly every program would have to be read whole. *)

type question = { key : string; own : [ `Function | `Class of string | `Nothing ]; unit_name : string; candidates : Locals.candidate list }

type t = {
  files : Build_files.t;
  request : Request.t;
  places_of : string -> ([ `Closure | `Frame ] * Request.place * string) list;
  scope_of : string -> Build_files.compiled -> Scope.t;
  layouts : Layouts.t;
  mutable units : Table.compilation_unit list;
  mutable lifted : Table.compilation_unit list;
  mutable questions : question list;
  mutable needs_applications : bool;
  mutable lacks_applications : bool;
}

let questions_at outline find ~of_frame ~unit_name (kind, (place : Request.place), key) =
  let nodes = find place in
  let question ?(key = key) own candidates = [ { key; own; unit_name; candidates } ] in
  let of_method () =
    match List.find_map (Locals.of_class_around outline) nodes with
    | Some (name, candidates) -> question ~key:("method " ^ key) (if name = "" then `Nothing else `Class name) candidates
    | None -> []
  in
  (* An anonymous function that has no place within it is known by its own. *)
  let is_own_place (node : Outline.node) = node.kind = Function && String.ends_with ~suffix:".(fun)" place.code in
  match (kind, List.filter is_own_place nodes @ List.filter_map Locals.function_around nodes) with
  | `Frame, _ when List.length nodes > 0 -> question `Nothing (List.concat_map (of_frame outline) nodes)
  | `Closure, (_ :: _ as functions) -> question `Function (List.concat_map (Locals.of_function outline) functions) @ of_method ()
  | _ -> []

let is_in_functor : Locals.candidate -> bool = function
  | Held value | Argument value -> Option.is_some value.functor_body
  | Own_closure | Anything -> false

let read_code survey scope ~unit_name structure =
  let sites = Sites.create () in
  let visit = if Request.wants_sites survey.request unit_name then Sites.visit sites survey.layouts else fun _ _ -> () in
  let outline = Outline.of_structure scope ~unit_name ~visit structure in
  let of_frame = if Build_files.is_bytecode survey.files unit_name then Locals.of_interpreted_frame else Locals.of_frame in
  let questions =
    match survey.places_of unit_name with
    | [] -> []
    | places -> List.concat_map (questions_at outline (Locals.finder outline) ~of_frame ~unit_name) places
  in
  survey.questions <- questions @ survey.questions;
  if List.exists (fun question -> List.exists is_in_functor question.candidates) questions && not (Build_files.is_of_compiler survey.files unit_name)
  then survey.needs_applications <- true;
  Sites.to_list sites

let wants_globals { request; files; _ } unit_name =
  Request.wants_globals request unit_name || (Request.wants_own_units request && not (Build_files.is_of_compiler files unit_name))

let add_globals survey scope ~unit_name compiled sites =
  let numbered { Slots.name; contents; is_spread } =
    let is_module = match contents with Module _ -> true | _ -> false in
    { Table.name; contents = Layouts.of_slot survey.layouts scope ~name:(unit_name ^ "." ^ name) contents; is_spread; is_module }
  in
  let group (symbol, slots) = { Table.unit_name = unit_name ^ "." ^ symbol; slots = List.map numbered slots; sites = [] } in
  let is_wanted = wants_globals survey unit_name in
  let slots = if is_wanted then List.map numbered (Slots.of_unit compiled) else [] in
  survey.units <- { unit_name; slots; sites } :: survey.units;
  if is_wanted then survey.lifted <- List.map group (Lifted.of_unit compiled) @ survey.lifted

let read_unit survey unit_name =
  let may_apply = survey.needs_applications && not (Build_files.is_of_compiler survey.files unit_name) in
  let needs_code = may_apply || Request.wants_sites survey.request unit_name || survey.places_of unit_name <> [] in
  if needs_code || wants_globals survey unit_name then (
    let found = Build_files.read survey.files unit_name in
    let code = Option.bind found (fun compiled -> compiled.implementation) in
    if may_apply && Option.is_none code then survey.lacks_applications <- true;
    found
    |> Option.iter @@ fun compiled ->
       let scope = survey.scope_of unit_name compiled in
       let sites = match code with Some structure when needs_code -> read_code survey scope ~unit_name structure | _ -> [] in
       if not (Build_files.is_of_compiler survey.files unit_name) then
         Layouts.declare survey.layouts scope (match code with Some code -> code.str_type | None -> compiled.interface);
       add_globals survey scope ~unit_name compiled sites)

let type_of survey ~unit_name (value : Outline.value) =
  let within scope = Layouts.of_slot survey.layouts scope ~name:value.path value.contents in
  let generic = within value.scope in
  match value.functor_body with
  | Some body when Layouts.is_partial survey.layouts generic && not (Build_files.is_of_compiler survey.files unit_name) ->
      let unseen = if survey.lacks_applications then [ 0 ] else [] in
      Layouts.one_of survey.layouts ~otherwise:generic (unseen @ List.map within (Scope.applications value.scope body))
  | Some _ | None -> generic

(* The compiler's own variables have names such as "*opt*" and "self-1". *)
let shown label = if String.contains label '*' || String.contains label '-' then "" else label

let answer survey { key; own; unit_name; candidates } =
  let of_value ~is_argument (value : Outline.value) =
    { Table.label = shown value.label; holds = type_of survey ~unit_name value; is_argument }
  in
  let variable : Locals.candidate -> Table.variable = function
    | Held value -> of_value ~is_argument:false value
    | Argument value -> of_value ~is_argument:true value
    | Own_closure -> { label = ""; holds = Layouts.of_function survey.layouts; is_argument = false }
    | Anything -> { label = ""; holds = 0; is_argument = false }
  in
  let own = match own with `Function -> Layouts.of_function survey.layouts | `Class name -> Layouts.of_class survey.layouts name | `Nothing -> 0 in
  { Table.key; own; variables = List.sort_uniq compare (List.map variable candidates) }

(* A name without its wrapper may be of two units. *)
let with_sole_answers (places : Table.place list) =
  let counts = Hashtbl.create 256 in
  List.iter (fun (place : Table.place) -> Hashtbl.add counts place.key ()) places;
  List.filter (fun (place : Table.place) -> List.length (Hashtbl.find_all counts place.key) = 1) places

let run files ~linked request =
  let survey =
    {
      files;
      request;
      places_of = Request.places request;
      scope_of = Scope.of_units (Build_files.read files);
      layouts = Layouts.create ();
      units = [];
      lifted = [];
      questions = [];
      needs_applications = false;
      lacks_applications = false;
    }
  in
  List.iter (read_unit survey) linked;
  let places = with_sole_answers (List.rev_map (answer survey) survey.questions) in
  { Table.units = survey.units; lifted = survey.lifted; places; layouts = Layouts.finish survey.layouts }
