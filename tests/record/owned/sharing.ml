(* Workers slice buffers and hand the slices to each other, so that any of them may finalise the last. *)
open Bigarray

let slots = Array.init 64 (fun _ -> Atomic.make None)
let[@inline never] fill_buffer () = Sys.opaque_identity (Array1.create char c_layout 100_000)

let work seed () =
  let random = Random.State.make [| seed |] in
  for round = 1 to 2_000 do
    let buffer = fill_buffer () in
    let mark = Char.chr (round land 255) in
    for part = 0 to 2 do
      let slice = Array1.sub buffer (part * 100) 100 in
      Array1.fill slice mark;
      match Atomic.exchange slots.(Random.State.int random 64) (Some (slice, mark)) with
      | Some (old, its_mark) -> assert (old.{0} = its_mark && old.{99} = its_mark)
      | None -> ()
    done
  done

let () =
  List.iter (fun wait -> wait ()) (List.init 3 (fun seed -> Parallel.spawn (work seed)));
  Array.iter (fun slot -> Atomic.set slot None) slots;
  Gc.full_major ()
