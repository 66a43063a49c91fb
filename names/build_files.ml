(* An interface is proved by its digest, which the executable holds. A .cmt file has no such proof: the digest of a
   .cmx file is checked, but under -opaque it says little. So the .cmt file must also be of a source file that has not
   changed since the executable was linked. *)

type compiled = { interface : Types.signature; implementation : Typedtree.structure option }
type t = { units : (string * compiled) list; stale : string list }

type search = {
  executable : string;
  linked_at : float;
  interfaces : (string, string) Hashtbl.t;  (** the paths of .cmi files, by unit *)
  visited : (string, unit) Hashtbl.t;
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

let rec scan search ~depth directory =
  let directory = real_path directory in
  if not (Hashtbl.mem search.visited directory) then (
    Hashtbl.add search.visited directory ();
    Option.iter (Array.iter (scan_entry search ~depth directory)) (attempt Sys.readdir directory))

and scan_entry search ~depth directory name =
  let path = directory / name in
  if Filename.check_suffix name ".cmi" then
    Hashtbl.add search.interfaces (String.capitalize_ascii (Filename.remove_extension name)) (real_path path)
  else if depth > 0 && name <> ".sandbox" && attempt Sys.is_directory path = Some true then
    scan search ~depth:(depth - 1) path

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
  | Some digest -> linked.implementation <> Some digest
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

(* Installing does not keep the times of files, and the compiler's own are never built with -opaque. *)
let came_with_compiler path =
  let directories = [ Config.standard_library; Config.standard_library / "compiler-libs" ] in
  List.mem (Filename.dirname path) (List.map real_path directories)

let note_stale search (linked : Executable.linked_unit) =
  search.stale_units <- linked.name :: search.stale_units;
  None

let read_implementation search (linked : Executable.linked_unit) cmi_path =
  let path = Filename.remove_extension cmi_path ^ ".cmt" in
  match attempt Cmt_format.read_cmt path with
  | Some ({ cmt_annots = Implementation structure; _ } as cmt) ->
      let has_interface = List.mem (linked.name, linked.interface) cmt.cmt_imports in
      scan_includes search (Array.to_list cmt.cmt_args);
      if has_interface && (came_with_compiler path || is_current search path cmt) then Some structure
      else note_stale search linked
  | Some _ | None -> None

(* Each program of a dune project may have a Main with an empty interface, which only its folder tells apart. *)
let choose search paths =
  let objects = "." ^ Filename.remove_extension (Filename.basename search.executable) ^ ".eobjs" in
  let home = Filename.dirname search.executable in
  let only = function [ path ] -> Some path | _ -> None in
  let is_at_home path = List.nth_opt (ancestors path) 2 = Some home in
  List.find_map only [ paths; List.filter (is_under (home / objects)) paths; List.filter is_at_home paths ]

let read_unit search (linked : Executable.linked_unit) =
  let read_matching path =
    match attempt Cmi_format.read_cmi path with
    | Some cmi when List.mem (linked.name, linked.interface) cmi.cmi_crcs -> Some (path, cmi.cmi_sign)
    | Some _ | None -> None
  in
  let paths = List.sort_uniq String.compare (Hashtbl.find_all search.interfaces linked.name) in
  match List.filter_map read_matching paths with
  | [] -> if paths = [] || linked.implementation = None then None else note_stale search linked
  | (_, interface) :: _ as matching ->
      let implementation =
        match List.filter (fun path -> not (has_other_code linked path)) (List.map fst matching) with
        | _ when linked.implementation = None -> None
        | [] -> note_stale search linked
        | paths -> Option.bind (choose search paths) (read_implementation search linked)
      in
      Some (linked.name, { interface; implementation })

let find ~executable ~directories linked_units =
  let search =
    {
      executable = real_path executable;
      linked_at = modified executable;
      interfaces = Hashtbl.create 512;
      visited = Hashtbl.create 64;
      stale_units = [];
    }
  in
  if directories = [] then scan_defaults search else List.iter (scan search ~depth:max_int) directories;
  let scan_standard folder = scan search ~depth:0 (Config.standard_library / folder) in
  List.iter scan_standard [ ""; "compiler-libs"; "threads"; "unix" ];
  (* The last linked come first, as they lead to the libraries. *)
  let with_code, without = List.partition (fun linked -> linked.Executable.implementation <> None) linked_units in
  let units = List.filter_map (read_unit search) (List.rev with_code) in
  let interfaces = List.filter_map (read_unit search) without in
  { units = units @ interfaces; stale = search.stale_units }
