(* Threads that compute, raise, collect and block on pipes. Its output is always the same. *)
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
  while Unix.read input byte 0 1 = 1 do
    ignore (compute 5 + Unix.write output byte 0 1)
  done

let converse () =
  let their_input, output = Unix.pipe () and input, their_output = Unix.pipe () in
  let thread = Thread.create (echo their_input) their_output in
  let byte = Bytes.make 1 'x' and total = ref 0 in
  for _ = 1 to 40 do
    let written = Unix.write output byte 0 1 in
    total := !total + written + compute 5 + Unix.read input byte 0 1
  done;
  Unix.close output;
  Thread.join thread;
  !total

let main also =
  let finish = also () in
  let total = converse () in
  Printf.printf "%d %d\n" total (finish ())
