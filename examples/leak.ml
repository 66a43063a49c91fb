(* A server that remembers sessions in a global table, and forgets only those
   whose users log out. Most users just leave. *)

type session = { user : string; profile : Bytes.t }

let sessions : (int, session) Hashtbl.t = Hashtbl.create 1024
let recent_pages = Array.make 256 ""

let login id =
  let user = "user-" ^ string_of_int id in
  let profile = Bytes.make 400 ' ' in
  Hashtbl.replace sessions id { user; profile }

let logout id = Hashtbl.remove sessions id

let render id =
  let { user; profile } = Hashtbl.find sessions id in
  String.concat "" [ "<h1>"; user; "</h1>"; Bytes.to_string profile ]

let serve id =
  login id;
  recent_pages.(id mod Array.length recent_pages) <- render id;
  if id mod 10 = 0 then logout id

let () =
  let visitors = 100_000 in
  for id = 1 to visitors do
    serve id
  done;
  Printf.printf "served %d visitors\n" visitors
