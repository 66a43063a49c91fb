(* A blocked thread. The uploader waits for a reply that never comes, and its
   stack keeps the batch that it would send again. *)

let waiting : unit Event.channel = Event.new_channel ()
let replies : bool Event.channel = Event.new_channel ()

let read_row number = (number, String.make 2_000 (Char.chr (number land 255)))

let rec upload batch =
  Event.sync (Event.send waiting ());
  let accepted = Event.sync (Event.receive replies) in
  if not accepted then upload batch

let handle_request number = String.length (String.make 4_000 'x') + number

let () =
  let _uploader =
    Thread.create (fun () -> upload (Array.init 20_000 read_row)) ()
  in
  Event.sync (Event.receive waiting);
  let total = ref 0 in
  for number = 1 to 10_000 do
    total := !total + handle_request number
  done;
  Printf.printf "handled requests worth %d\n" !total
