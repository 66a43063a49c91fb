(* Ways to make a process large. Each prints the kernel's high-water mark, in kB, at its end. *)

type picture = (char, Bigarray.int8_unsigned_elt, Bigarray.c_layout) Bigarray.Array1.t
type handle

external lose_block : int -> unit = "lose_block"
external borrow_block : int -> unit = "borrow_block"
external reserve_block : int -> unit = "reserve_block"
external decode_picture : int -> picture = "decode_picture"
external open_handle : int -> handle = "open_handle"

let megabyte = 1_000_000
let notes = ref []
let handles = ref []
let events = Queue.create ()
let sessions = Hashtbl.create 16

let[@inline never] note megabytes =
  for _ = 1 to megabytes * 100 do
    notes := Bytes.make 10_000 'n' :: !notes
  done

let[@inline never] lose megabytes =
  for _ = 1 to megabytes * 10 do
    lose_block 100_000
  done

let churn words =
  for _ = 1 to words / 100 do
    ignore (Sys.opaque_identity (Array.make 99 0))
  done

let set_minor_heap words = Gc.set { (Gc.get ()) with minor_heap_size = words }

let make_garbage () =
  Gc.set { (Gc.get ()) with space_overhead = 400 };
  note 60;
  notes := []

let decode_pictures () =
  for _ = 1 to 300 do
    ignore (Sys.opaque_identity (decode_picture 200_000))
  done

let serve () =
  for request = 1 to 5 do
    note 3;
    Queue.add (Bytes.make megabyte 'e') events;
    Hashtbl.replace sessions request (Bytes.make (megabyte * 3 / 4) 's');
    lose 12
  done

let grow () =
  note 2;
  lose 5;
  print_string "before ";
  note 8;
  lose 30;
  print_string "after ";
  flush stdout

let rec print_high_water_mark status =
  match Scanf.sscanf (input_line status) "VmHWM: %d" Fun.id with
  | kilobytes -> print_int kilobytes
  | exception Scanf.Scan_failure _ -> print_high_water_mark status

let () =
  (match Sys.argv.(1) with
  | "lose" ->
      note 2;
      lose 60
  | "borrow" -> borrow_block (80 * megabyte)
  | "reserve" ->
      note 20;
      reserve_block (500 * megabyte);
      set_minor_heap 8_000_000
  | "minor" ->
      set_minor_heap 8_000_000;
      churn 9_000_000
  | "garbage" -> make_garbage ()
  | "pictures" ->
      decode_pictures ();
      exit 0
  | "pictures-collected" ->
      decode_pictures ();
      Gc.minor ()
  | "handles" ->
      note 1;
      handles := List.init 60 (fun _ -> open_handle megabyte)
  | "serve" -> serve ()
  | "grow" -> grow ()
  | "killed" ->
      grow ();
      Unix.kill (Unix.getpid ()) Sys.sigkill
  | "child" ->
      if Unix.fork () = 0 then (
        note 1;
        lose 60;
        exit 0);
      note 4;
      ignore (Unix.wait ())
  | other -> invalid_arg other);
  print_high_water_mark (open_in "/proc/self/status")
