(* A blocked thread. The uploader waits for a reply that never comes, and its
   stack keeps the batch that it would send again. *)

let waiting : unit Event.channel = Event.new_channel ()
let replies : bool Event.channel = Event.new_channel ()

let read_batch () =
  Array.init 20_000 (fun row -> String.make 2_000 (Char.chr (row land 255)))

let rec upload batch =
  Event.sync (Event.send waiting ());
  let accepted = Event.sync (Event.receive replies) in
  if not accepted then upload batch

let handle_request number = String.length (String.make 4_000 'x') + number

let () =
  let _uploader = Thread.create (fun () -> upload (read_batch ())) () in
  Event.sync (Event.receive waiting);
  let total = ref 0 in
  for number = 1 to 50_000 do
    total := !total + handle_request number
  done;
  Printf.printf "handled requests worth %d\n" !total
