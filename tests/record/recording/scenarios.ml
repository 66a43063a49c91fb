(* The first argument chooses a scenario. The tests look for these functions by
   name, so none may be inlined. A chunk is 100 words with its list cell. *)

let chunks_in megabytes = megabytes * 1_000_000 / 800
let kept : Obj.t list ref = ref []
let keep value = kept := Obj.repr value :: !kept

let[@inline never] leak megabytes =
  for _ = 1 to chunks_in megabytes do
    kept := Obj.repr (Array.make 96 0) :: !kept
  done

let[@inline never] spike megabytes =
  let chunks = ref [] in
  for _ = 1 to chunks_in megabytes do
    chunks := Array.make 96 0 :: !chunks
  done;
  !chunks

let[@inline never] churn megabytes =
  for _ = 1 to chunks_in megabytes do
    ignore (Sys.opaque_identity (Array.make 99 0))
  done

let[@inline never] hold_spike () =
  let chunks = spike 40 in
  Holdfast.mark "spike";
  ignore (Sys.opaque_identity chunks)

let leak_and_spike () =
  churn 100;
  hold_spike ();
  Holdfast.mark "after";
  leak 10;
  print_string "done"

let[@inline never] huge_array () = Array.make 5_000_000 0

let[@inline always] inlined_pair x = (x, x)
let[@inline never] inlining_caller x = Sys.opaque_identity (inlined_pair x)

let rec descend depth =
  if depth = 0 then (
    leak 1;
    0)
  else 1 + descend (depth - 1)

let[@inline never] outermost () = 1 + descend 10_000

let stacks () =
  for i = 1 to 500_000 do
    ignore (inlining_caller i)
  done;
  ignore (outermost ())

let threads () =
  Gc.set { (Gc.get ()) with space_overhead = 99 };
  let work () =
    for _ = 1 to 5 do
      churn 5;
      keep (spike 1);
      Thread.yield ()
    done
  in
  List.iter Thread.join (List.init 4 (fun _ -> Thread.create work ()))

let in_child body =
  match Unix.fork () with
  | 0 -> body ()
  | pid ->
      Printf.printf "%d %!" pid;
      ignore (Unix.waitpid [] pid)

let exec_self arguments =
  Unix.execv Sys.executable_name (Array.of_list ("scenarios" :: arguments))

let children () =
  churn 10;
  in_child (fun () ->
      leak 8;
      exit 0);
  in_child (fun () ->
      keep (spike 8);
      Unix._exit 0);
  in_child (fun () -> exec_self [ "leak" ]);
  match Unix.wait () with
  | _ -> print_string "a stranger"
  | exception Unix.Unix_error (ECHILD, _, _) -> ()

let idle () =
  leak 20;
  print_endline "ready";
  ignore (read_line ())

let own_memprof () =
  let samples = ref 0 in
  let count _ =
    incr samples;
    Some "mine"
  in
  let check data = assert (data = "mine") in
  leak 5;
  kept := [];
  ignore
    (Gc.Memprof.start ~sampling_rate:1e-3
       {
         alloc_minor = count;
         alloc_major = count;
         promote = Option.some;
         dealloc_minor = check;
         dealloc_major = check;
       });
  churn 10;
  Gc.full_major ();
  Gc.Memprof.stop ();
  Printf.printf "%b" (!samples > 1000)

(* Takes over every low descriptor, and the recorder's. *)
let daemon path =
  let file = Unix.openfile path [ O_WRONLY; O_CREAT ] 0o600 in
  for number = 10 to 1000 do
    Unix.dup2 file (Obj.magic number : Unix.file_descr)
  done;
  Unix.chdir "/";
  leak 10

let steady () =
  for _ = 1 to 10 do
    leak 1;
    Unix.sleepf 0.03
  done

let finalisers () =
  let value = ref (Sys.opaque_identity 0) in
  Gc.finalise (fun _ -> print_string "finalised") value;
  keep value;
  leak 4;
  kept := []

let main_thread_exit () =
  let late () =
    Unix.sleepf 0.05;
    print_endline "late"
  in
  ignore (Thread.create late ());
  (Thread.exit [@alert "-deprecated"]) ()

let () =
  match List.tl (Array.to_list Sys.argv) with
  | [ "leak-and-spike" ] -> leak_and_spike ()
  | [ "leak" ] -> leak 10
  | [ "huge" ] -> ignore (Sys.opaque_identity (huge_array ()))
  | [ "stacks" ] -> stacks ()
  | [ "threads" ] -> threads ()
  | [ "children" ] -> children ()
  | [ "exec" ] ->
      keep (spike 8);
      exec_self [ "leak" ]
  | [ "idle" ] -> idle ()
  | [ "own-memprof" ] -> own_memprof ()
  | [ "daemon"; path ] -> daemon path
  | [ "steady" ] -> steady ()
  | [ "finalisers" ] -> finalisers ()
  | [ "main-thread-exit" ] -> main_thread_exit ()
  | [ "descriptor" ] -> print_int (Obj.magic (Unix.dup Unix.stdin) : int)
  | [ "exit"; status ] ->
      leak 10;
      print_string "out";
      prerr_string "err";
      exit (int_of_string status)
  | [ "raise" ] ->
      leak 10;
      failwith "planned"
  | _ -> invalid_arg "no such scenario"
