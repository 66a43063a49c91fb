(* A small slice of a large Bigarray. [Array1.sub] copies nothing, so each
   header keeps its whole frame alive, outside the OCaml heap. *)

open Bigarray

let headers = Queue.create ()

let read_frame number =
  let frame = Array1.create int8_unsigned c_layout 2_000_000 in
  Array1.fill frame (number land 255);
  frame

let remember_header frame = Queue.push (Array1.sub frame 0 16) headers

let () =
  for number = 1 to 40 do
    remember_header (read_frame number)
  done;
  Printf.printf "kept %d headers of 16 bytes\n" (Queue.length headers)
