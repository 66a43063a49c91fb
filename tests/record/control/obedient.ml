(* Does what each line of its input says, answers with its pid, and is idle in
   between. A chunk is 100 words with its list cell. *)

let chunks_in megabytes = megabytes * 1_000_000 / 800

(* The tests look for these by name. *)
let[@inline never] first made = made := Array.make 96 0 :: !made
let[@inline never] second made = made := Array.make 96 0 :: !made
let[@inline never] third made = made := Array.make 96 0 :: !made
let[@inline never] fourth made = made := Array.make 96 0 :: !made

let makers =
  [ ("first", first); ("second", second); ("third", third); ("fourth", fourth) ]

external take_from_c : int -> unit = "take_from_c"
external give_all_back : unit -> unit = "give_all_back"

let kept = Hashtbl.create 8

let keep name megabytes =
  let made = ref [] in
  let make = List.assoc name makers in
  for _ = 1 to chunks_in megabytes do
    make made
  done;
  Hashtbl.add kept name !made

(* A domain, or a thread before OCaml 5, that waits for work from the start. *)
let work = ref None
let posted = Semaphore.Binary.make false
let finished = Semaphore.Binary.make false

let rec serve () =
  Semaphore.Binary.acquire posted;
  match !work with
  | None -> ()
  | Some job ->
      work := None;
      job ();
      Semaphore.Binary.release finished;
      serve ()

let in_worker job =
  work := Some job;
  Semaphore.Binary.release posted;
  Semaphore.Binary.acquire finished

let hire () =
  let join = Parallel.spawn serve in
  at_exit (fun () ->
      Semaphore.Binary.release posted;
      join ())

(* Two more that allocate until the program ends. *)
let bustle () =
  let is_over = Atomic.make false in
  let churn () =
    while not (Atomic.get is_over) do
      first (ref [])
    done
  in
  let joins = List.init 2 (fun _ -> Parallel.spawn churn) in
  at_exit (fun () ->
      Atomic.set is_over true;
      List.iter (fun join -> join ()) joins)

let[@inline never] compute seconds =
  let until = Sys.time () +. seconds in
  while Sys.time () < until do
    for i = 1 to 100_000 do
      ignore (Sys.opaque_identity i)
    done
  done

let close_all () =
  for descriptor = 3 to 1023 do
    try Unix.close (Obj.magic descriptor : Unix.file_descr)
    with Unix.Unix_error _ -> ()
  done

(* The child goes on with the input, and the parent when that has ended. *)
let fork () =
  match Unix.fork () with 0 -> () | child -> ignore (Unix.waitpid [] child)

(* Memprof allocates a record for each sample that it draws. *)
let draws_samples () =
  let before = Gc.minor_words () in
  for _ = 1 to 1000 do
    ignore (Sys.opaque_identity (ref 0))
  done;
  Gc.minor_words () -. before > 3000.

let own_samples = ref 0

let sample_for_itself () =
  let count _ =
    incr own_samples;
    None
  in
  ignore
    (Gc.Memprof.start ~sampling_rate:1e-2
       { Gc.Memprof.null_tracker with alloc_minor = count });
  keep "first" 1;
  Gc.Memprof.stop ();
  assert (!own_samples > 0)

let rec obey = function
  | [ "pid" ] -> ()
  | [ "keep"; name; megabytes ] -> keep name (int_of_string megabytes)
  | [ "drop"; name ] -> Hashtbl.remove kept name
  | [ "malloc"; megabytes ] -> take_from_c (int_of_string megabytes)
  | [ "free" ] -> give_all_back ()
  | [ "hire" ] -> hire ()
  | "worker" :: order -> in_worker (fun () -> obey order)
  | [ "bustle" ] -> bustle ()
  | [ "collect" ] -> Gc.full_major ()
  | [ "compact" ] -> Gc.compact ()
  | [ "compute"; seconds ] -> compute (float_of_string seconds)
  | [ "close" ] -> close_all ()
  | [ "become"; user ] -> Unix.setuid (int_of_string user)
  | [ "fork" ] -> fork ()
  | [ "memprof" ] -> sample_for_itself ()
  | [ "draws"; expected ] -> assert (draws_samples () = bool_of_string expected)
  | [ "exit" ] -> exit 0
  | "exec" :: program :: arguments ->
      Unix.execvp program (Array.of_list (program :: arguments))
  | _ -> failwith "no such order"

let () =
  try
    while true do
      obey (String.split_on_char ' ' (String.trim (input_line stdin)));
      Printf.printf "%d\n%!" (Unix.getpid ())
    done
  with End_of_file -> ()
