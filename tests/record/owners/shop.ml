(* Data that is shared in several ways. It prints what the runtime says of the sizes. The argument is the number of
   users that only the second of two indexes has. *)
module Notes = Ephemeron.K1.Make (struct
  type t = int ref

  let equal = ( == )
  let hash key = !key
end)

let table : (int, string) Hashtbl.t = Hashtbl.create 16
let alias = Sys.opaque_identity table
let add = Sys.opaque_identity Hashtbl.replace table
let log = ref []
let notes : string Notes.t = Notes.create 16
let keys = ref []
let by_id = ref []
let by_name = ref []
let bytes_of value = Obj.reachable_words (Obj.repr value) * (Sys.word_size / 8)

let live_bytes () =
  Gc.full_major ();
  Gc.full_major ();
  (Gc.stat ()).live_words * (Sys.word_size / 8)

let[@inline never] fill () =
  for id = 1 to 3000 do
    let entry = String.make 1000 'e' in
    add id entry;
    log := entry :: String.make 500 'l' :: !log;
    let key = ref id in
    keys := key :: !keys;
    Notes.replace notes key (String.make 1000 'n');
    let user = String.make 800 'u' in
    by_id := user :: !by_id;
    by_name := user :: !by_name
  done;
  by_id := String.make 50_000 'i' :: !by_id;
  for _ = 1 to int_of_string Sys.argv.(1) do
    by_name := String.make 800 'u' :: !by_name
  done

let () =
  fill ();
  if Array.length Sys.argv > 2 then begin
    let before = live_bytes () in
    keys := [];
    let freed = before - live_bytes () in
    Printf.printf {|{"table": %d, "log": %d, "freed": %d}|} (bytes_of alias) (bytes_of log) freed
  end;
  at_exit (fun () -> ignore (Sys.opaque_identity (table, alias, add, log, notes, keys, by_id, by_name)))
