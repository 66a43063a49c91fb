module Names = Map.Make (String)
module Numbers = Set.Make (Int)

type session = { user : string; mutable visits : string list; id : int }
type state = { table : (string, session) Hashtbl.t; title : string; mutable last : session option }
type ring = { payload : string; mutable next : ring option }

exception Refused of string * int

(* With its header, a string of this many words. *)
let words count = String.make ((count - 2) * 8) 's'
let session id user visits = { user; id; visits = List.init visits (fun _ -> words 40) }
let sizes = List.init 300 (fun index -> if index = 117 then 9000 else 10 + (index mod 7))

let sessions : (string, session) Hashtbl.t =
  let table = Hashtbl.create 16 in
  for id = 1 to 2000 do
    let user = Printf.sprintf "user-%04d" id in
    Hashtbl.add table user (session id (String.uppercase_ascii user) 1)
  done;
  Hashtbl.add table "crawler-bot" (session 0 (String.uppercase_ascii "crawler-bot") 9900);
  table

let list = ref (List.map words sizes)
let array = Array.of_list (List.map words sizes)
let map = List.fold_left (fun map size -> Names.add (string_of_int (Names.cardinal map)) (words size) map) Names.empty sizes
let set = Numbers.of_list (List.init 300 (fun index -> index * index))
let queue = Queue.of_seq (Seq.map words (List.to_seq sizes))
let state = { table = Hashtbl.create 1; title = words 500; last = Some (session 7 (words 3) 2) }
let shared = words 1000
let twice = [| shared; shared; words 100 |]
let repeated = Array.make 100 (words 2000)

(* Flambda would make static data of what the top level builds itself. *)
let built make = (Sys.opaque_identity make) ()
let failures = built (fun () -> [ Refused (String.make 2 'n', -3); Failure (String.make 1 'f'); Not_found ])
let hostile = ref (String.concat "" [ "\027[2J<img src=x onerror=alert(1)>"; "\xe2\x80\xae\xff\000" ])

let ring =
  built @@ fun () ->
  let first = { payload = words 50; next = None } in
  first.next <- Some { payload = words 60; next = Some first };
  first

let endless : string list =
  built @@ fun () ->
  let rec cells = words 20 :: words 30 :: cells in
  cells

let[@inline never] counter () =
  let history = Array.make 700 0 and label = words 90 in
  fun index -> history.(index) + String.length label

let count = counter ()

let[@inline never] accessors () =
  let slots = Array.make 3000 0 in
  ((fun index -> slots.(index)), fun index -> slots.(index) <- 1)

let cache = accessors ()

let[@inline never] work () =
  let pending = Array.make 5000 0 and scratch = words 800 in
  print_string ""; (* here *)
  Array.length (Sys.opaque_identity pending) + String.length (Sys.opaque_identity scratch)

let () =
  ignore (Sys.opaque_identity (work ()));
  ignore
    (Sys.opaque_identity
       (sessions, list, array, map, set, queue, state, shared, twice, repeated, failures, hostile, ring, endless, count, cache))
