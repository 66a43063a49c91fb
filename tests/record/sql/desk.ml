(* A heap in which each query of docs/sql.md has one plain answer. *)

type visit = { page : string; agent : string }

let agent = String.concat "/" [ "Mozilla"; string_of_int (Sys.opaque_identity 5) ]
let sessions : (string, visit list) Hashtbl.t = Hashtbl.create 16
let scratch = Bytes.make 300_000 '.'
let index = ref [||]
let backup = ref []
let recent : visit Weak.t = Weak.create 10

let[@inline never] visit user =
  let earlier = Option.value ~default:[] (Hashtbl.find_opt sessions user) in
  Hashtbl.replace sessions user ({ page = String.make 400 'p'; agent } :: earlier)

let () =
  for number = 1 to 2000 do
    visit ("user-" ^ string_of_int number);
    visit (String.concat "-" [ "crawler"; "bot" ])
  done;
  let words = Array.init 1000 (fun number -> String.make 100 (Char.chr (97 + (number mod 26)))) in
  index := [| words |];
  backup := [ words ];
  Weak.set recent 3 (Some (List.hd (Hashtbl.find sessions "user-7")))
