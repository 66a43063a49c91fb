(* An interface is proved by its digest, which the executable holds. A .cmt file has no such proof: the digest of a
   .cmx file is checked, but under -opaque it says little. So the .cmt file must also be of a source file that has not
   changed since the executable was linked. *)

type compiled = { interface : Types.signature; implementation : Typedtree.structure option }

type t = {
  executable : string;
  linked_at : float;
  interfaces : (string, string) Hashtbl.t;  (** the paths of .cmi files, by unit *)
  installed : (string, string) Hashtbl.t;  (** the same for libraries that the program may not even use *)
  linked : (string, Executable.linked_unit) Hashtbl.t;
  visited : (string, int) Hashtbl.t;  (** to what depth *)
  mutable stale_units : string list;
}

let ( / ) = Filename.concat
let attempt read path = try Some (read path) with _ -> None
let real_path path = Option.value (attempt Unix.realpath path) ~default:path
let modified path = (Unix.stat path).st_mtime
let is_under directory path = String.starts_with ~prefix:(directory / "") path

let rec ancestors path =
  let parent = Filename.dirname path in
  if parent = path then [] else parent :: ancestors parent

let may_be_directory name = name <> ".sandbox" && not (List.mem (Filename.extension name) [ ".ml"; ".mli"; ".cmo"; ".cmx"; ".cmt"; ".cmti"; ".o"; ".a"; ".obj"; ".lib" ])

let rec scan_into table search ~depth directory =
  let scan_entry directory name =
    let path = directory / name in
    if Filename.check_suffix name ".cmi" then (
      let unit_name = String.capitalize_ascii (Filename.remove_extension name) in
      if Hashtbl.mem search.linked unit_name then Hashtbl.add table unit_name (real_path path))
    else if depth > 0 && may_be_directory name && attempt Sys.is_directory path = Some true then
      scan_into table search ~depth:(depth - 1) path
  in
  let directory = real_path directory in
  if Option.fold (Hashtbl.find_opt search.visited directory) ~none:true ~some:(( > ) depth) then (
    Hashtbl.replace search.visited directory depth;
    Option.iter (Array.iter (scan_entry directory)) (attempt Sys.readdir directory))

let scan search = scan_into search.interfaces search

(* Where findlib looks: Debian puts libraries within the compiler's folder, and opam beside it. *)
let library_roots =
  lazy
    (let parent = Filename.dirname Config.standard_library in
     let variable name = Option.value (Sys.getenv_opt name) ~default:"" in
     let switch = match variable "OPAM_SWITCH_PREFIX" with "" -> [] | prefix -> [ prefix / "lib" ] in
     (Config.standard_library :: (if Sys.file_exists (parent / "findlib.conf") then [ parent ] else []))
     @ switch @ String.split_on_char (if Sys.win32 then ';' else ':') (variable "OCAMLPATH")
     |> List.filter (fun path -> not (Filename.is_relative path))
     |> List.map real_path)

let library_depth = 5

let scan_defaults search =
  let is_context path = Filename.basename (Filename.dirname path) = "_build" in
  match List.find_opt is_context (ancestors search.executable) with
  | Some context -> scan search ~depth:max_int context
  | None -> scan search ~depth:0 (Filename.dirname search.executable)

(* The libraries that a unit uses are where its compiler was told to look. *)
let rec scan_includes search = function
  | "-I" :: directory :: rest ->
      if not (Filename.is_relative directory) then scan search ~depth:0 directory;
      scan_includes search rest
  | _ :: rest -> scan_includes search rest
  | [] -> ()

let final_digest path =
  let channel = open_in_bin path in
  Fun.protect ~finally:(fun () -> close_in channel) @@ fun () ->
  seek_in channel (in_channel_length channel - 16);
  Digest.input channel

(* dune keeps the .cmx file in a folder beside that of the .cmi file. *)
let has_other_code (linked : Executable.linked_unit) cmi_path =
  let name = Filename.remove_extension (Filename.basename cmi_path) ^ ".cmx" in
  let directory = Filename.dirname cmi_path in
  match List.find_map (attempt final_digest) [ directory / name; Filename.dirname directory / "native" / name ] with
  | Some digest -> linked.implementation <> Some (Native digest) && linked.implementation <> Some Bytecode
  | None -> false

let is_current search path (cmt : Cmt_format.cmt_infos) =
  let places source =
    if Filename.is_relative source then
      (Filename.dirname path / Filename.basename source)
      :: List.map (fun directory -> directory / source) (cmt.cmt_builddir :: ancestors path)
    else [ source ]
  in
  let is_unchanged source =
    attempt Compat.source_digest source = cmt.cmt_source_digest && modified source <= search.linked_at
  in
  match List.filter Sys.file_exists (Option.fold cmt.cmt_sourcefile ~none:[] ~some:places) with
  | [] -> modified path <= search.linked_at
  | sources -> List.exists is_unchanged sources

(* Installing does not keep the times of files, and what is installed is not built with -opaque. *)
let is_installed path = List.exists (fun root -> is_under root path) (Lazy.force library_roots)

let came_with_compiler path =
  let directories = [ Config.standard_library; Config.standard_library / "compiler-libs" ] in
  List.mem (Filename.dirname path) (List.map real_path directories)

let note_stale search (linked : Executable.linked_unit) =
  if not (List.mem linked.name search.stale_units) then search.stale_units <- linked.name :: search.stale_units;
  None

let read_implementation search (linked : Executable.linked_unit) cmi_path =
  let path = Filename.remove_extension cmi_path ^ ".cmt" in
  match attempt Cmt_format.read_cmt path with
  | Some ({ cmt_annots = Implementation structure; _ } as cmt) ->
      let has_interface = List.mem (linked.name, linked.interface) cmt.cmt_imports in
      if has_interface && (is_installed path || is_current search path cmt) then Some structure
      else note_stale search linked
  | Some _ | None -> None

(* Each program of a dune project may have a Main with an empty interface, which only its folder tells apart. *)
let choose search paths =
  let objects = "." ^ Filename.remove_extension (Filename.basename search.executable) ^ ".eobjs" in
  let home = Filename.dirname search.executable in
  let only = function [ path ] -> Some path | _ -> None in
  let is_at_home path = List.nth_opt (ancestors path) 2 = Some home in
  List.find_map only [ paths; List.filter (is_under (home / objects)) paths; List.filter is_at_home paths ]

let paths_in table name = List.sort_uniq String.compare (Hashtbl.find_all table name)
let all_paths search name = paths_in search.interfaces name @ paths_in search.installed name

let read_unit search (linked : Executable.linked_unit) =
  let read_matching path =
    match attempt Cmi_format.read_cmi path with
    | Some cmi when List.mem (linked.name, linked.interface) cmi.cmi_crcs -> Some (path, cmi.cmi_sign)
    | Some _ | None -> None
  in
  let paths = paths_in search.interfaces linked.name in
  let matching =
    match List.filter_map read_matching paths with
    | [] -> List.filter_map read_matching (paths_in search.installed linked.name)
    | found -> found
  in
  match matching with
  | [] -> if paths = [] || linked.implementation = None then None else note_stale search linked
  | (_, interface) :: _ ->
      let implementation =
        match List.filter (fun path -> not (has_other_code linked path)) (List.map fst matching) with
        | _ when linked.implementation = None -> None
        | [] -> if paths = [] then None else note_stale search linked
        | paths -> Option.bind (choose search paths) (read_implementation search linked)
      in
      Some { interface; implementation }

let read search name = Option.bind (Hashtbl.find_opt search.linked name) (read_unit search)
let is_bytecode search name =
  match Hashtbl.find_opt search.linked name with Some linked -> linked.implementation = Some Bytecode | None -> false

let stale search = search.stale_units
let is_of_compiler search name = List.exists came_with_compiler (all_paths search name)
let beside path extension = Filename.remove_extension path ^ extension

(* The unit that was linked last was compiled against all the libraries. *)
let scan_libraries search (linked_units : Executable.linked_unit list) =
  let is_own path = not (is_installed path) && Sys.file_exists (beside path ".cmt") in
  let own_paths (linked : Executable.linked_unit) = List.filter is_own (all_paths search linked.name) in
  let follow path =
    Option.iter
      (fun (cmt : Cmt_format.cmt_infos) -> scan_includes search (Array.to_list cmt.cmt_args))
      (attempt Cmt_format.read_cmt (beside path ".cmt"))
  in
  let is_missing (linked : Executable.linked_unit) = all_paths search linked.name = [] in
  if List.exists is_missing linked_units then
    List.rev_map own_paths linked_units |> List.find_opt (( <> ) []) |> Option.iter (List.iter follow);
  if List.exists is_missing linked_units then
    List.iter (scan_into search.installed search ~depth:library_depth) (Lazy.force library_roots)

let find ~executable ~directories linked_units =
  let search =
    {
      executable = real_path executable;
      linked_at = modified executable;
      interfaces = Hashtbl.create 512;
      installed = Hashtbl.create 512;
      linked = Hashtbl.create 512;
      visited = Hashtbl.create 64;
      stale_units = [];
    }
  in
  List.iter (fun (linked : Executable.linked_unit) -> Hashtbl.replace search.linked linked.name linked) linked_units;
  if directories = [] then scan_defaults search else List.iter (scan search ~depth:max_int) directories;
  let scan_standard folder = scan search ~depth:0 (Config.standard_library / folder) in
  List.iter scan_standard [ ""; "compiler-libs"; "threads"; "unix" ];
  scan_libraries search (List.filter (fun linked -> linked.Executable.implementation <> None) linked_units);
  search

let fingerprint search =
  let state path =
    match Unix.stat path with
    | { st_size; st_mtime; st_ctime; _ } -> Printf.sprintf "%s %d %h %h" path st_size st_mtime st_ctime
    | exception Unix.Unix_error _ -> path
  in
  let names = List.sort String.compare (List.of_seq (Hashtbl.to_seq_keys search.linked)) in
  let files = List.concat_map (fun path -> [ path; beside path ".cmt" ]) (List.concat_map (all_paths search) names) in
  Digest.string (String.concat "\n" (List.map state (Sys.executable_name :: search.executable :: files)))
