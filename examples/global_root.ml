(* A binding to a C timer library. The stub registers each callback as a global
   root, and forgets to remove the root when the timer has fired. *)

type timer

external start_timer : (unit -> unit) -> timer = "example_start_timer"
external fire_timer : timer -> unit = "example_fire_timer"

let sent = ref 0

let send_later number =
  let message = Bytes.make 8_000 (Char.chr (number land 255)) in
  let send () = sent := !sent + Bytes.length message in
  start_timer send

let () =
  for number = 1 to 5_000 do
    fire_timer (send_later number)
  done;
  Printf.printf "sent %d bytes\n" !sent
