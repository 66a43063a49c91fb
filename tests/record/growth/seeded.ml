(* Changes a table at random. At each snapshot it prints every binding: the snapshot, the key, and its words. *)
let table : (int * string, bytes list) Hashtbl.t = Hashtbl.create 16

let change () =
  let key = (Random.int 40 - 20, String.make (Random.int 12) 'k') in
  let old = Option.value ~default:[] (Hashtbl.find_opt table key) in
  match Random.int 4 with
  | 0 -> Hashtbl.remove table key
  | 1 -> Hashtbl.replace table key []
  | _ -> Hashtbl.replace table key (Bytes.make (Random.int 200) 'v' :: old)

let print name ((number, text) as key) value =
  Printf.printf "%s\t(%d, %S)\t%d\n" name number text (Obj.reachable_words (Obj.repr (Some (key, value))) - 5)

let () =
  Random.init 18;
  List.iter
    (fun name ->
      for _ = 1 to 400 do change () done;
      Hashtbl.iter (print name) table;
      Holdfast.snapshot name)
    [ "old"; "new" ]
