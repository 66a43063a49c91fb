(* Threads that compute, raise, block and fork, with no handler for EINTR. [also] runs beside them. *)
let rec depth n = if n = 0 then raise_notrace Exit else 1 + try depth (n - 1) with Not_found -> 0

let compute rounds =
  let table = Hashtbl.create 16 in
  for round = 1 to rounds do
    Hashtbl.replace table (round land 255) (List.init 40 string_of_int);
    try ignore (depth (round land 63)) with Exit -> ()
  done;
  Hashtbl.length table

let echo input output =
  let byte = Bytes.create 1 in
  while Unix.select [ input ] [] [] 60. <> ([], [], []) && Unix.read input byte 0 1 = 1 do
    ignore (compute 5);
    ignore (Unix.write output byte 0 1)
  done

let converse () =
  let their_input, output = Unix.pipe () and input, their_output = Unix.pipe () in
  let thread = Thread.create (echo their_input) their_output in
  let byte = Bytes.make 1 'x' in
  for _ = 1 to 150 do
    ignore (Unix.write output byte 0 1);
    ignore (compute 5);
    ignore (Unix.read input byte 0 1)
  done;
  Unix.close output;
  Thread.join thread

let main also =
  let urgent = ref 0 in
  Sys.set_signal Sys.sigurg (Signal_handle (fun _ -> incr urgent));
  let child = Unix.fork () in
  if child = 0 then exit (compute 300 land 7);
  let finish = also () in
  converse ();
  let result = finish () in
  Unix.kill (Unix.getpid ()) Sys.sigurg;
  while !urgent = 0 do
    ignore (compute 1)
  done;
  Printf.printf "%d %d %b\n" result !urgent (snd (Unix.waitpid [] child) = WEXITED 0)
