(* A closure that captures too much. Each callback needs only a document's
   title, but it mentions the whole document, and so keeps the body alive. *)

type document = { title : string; body : string }

let on_shutdown : (unit -> string) list ref = ref []

let download id =
  { title = "report-" ^ string_of_int id; body = String.make 20_000 'x' }

let index id =
  let document = download id in
  let describe () = "indexed " ^ document.title in
  on_shutdown := describe :: !on_shutdown;
  String.length document.body

let () =
  let total = ref 0 in
  for id = 1 to 2_000 do
    total := !total + index id
  done;
  let messages = List.map (fun describe -> describe ()) !on_shutdown in
  Printf.printf "indexed %d documents, %d bytes\n" (List.length messages) !total
