module Lines = Set.Make (String)

type place = { code : string; file : string; line : int; start_column : int; end_column : int }
type t = Lines.t

let everything = Lines.singleton "all"
let of_lines lines = Lines.remove "" (Lines.of_list lines)
let to_lines = Lines.elements
let union = Lines.union

let includes whole part =
  let is_implied line =
    Lines.mem "all" whole && List.exists (fun prefix -> String.starts_with ~prefix line) [ "globals\t"; "sites\t" ]
  in
  Lines.for_all (fun line -> Lines.mem line whole || is_implied line) part

let wants kind request unit_name = includes request (Lines.singleton (kind ^ "\t" ^ unit_name))
let wants_globals = wants "globals"
let wants_own_units request = Lines.mem "own" request
let wants_sites = wants "sites"

let parse line =
  match String.split_on_char '\t' line with
  | [ (("closure" | "frame") as kind); code; file; first; second; third ] -> (
      match List.map int_of_string_opt [ first; second; third ] with
      | [ Some line; Some start_column; Some end_column ] ->
          Some ((if kind = "closure" then `Closure else `Frame), { code; file; line; start_column; end_column })
      | _ -> None)
  | _ -> None

(* A closure that has only its symbol is named as the source would spell it. *)
let places request =
  let by_unit = Hashtbl.create 64 in
  let note line (kind, place) =
    let unit_name = List.hd (String.split_on_char '.' place.code) in
    let wrappers = if place.line = 0 then [ ""; "Stdlib__"; "Dune__exe__" ] else [ "" ] in
    List.iter (fun wrapper -> Hashtbl.add by_unit (wrapper ^ unit_name) (kind, place, line)) wrappers
  in
  Lines.iter (fun line -> Option.iter (note line) (parse line)) request;
  Hashtbl.find_all by_unit
