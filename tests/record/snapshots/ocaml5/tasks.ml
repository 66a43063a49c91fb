open Effect.Deep

type _ Effect.t += Pause : unit Effect.t

let interleave count task =
  let paused = Queue.create () in
  let effc (type a) (performed : a Effect.t) =
    match performed with
    | Pause -> Some (fun (rest : (a, unit) continuation) -> Queue.add (fun () -> continue rest ()) paused)
    | _ -> None
  in
  for _ = 1 to count do
    try_with task (fun () -> Effect.perform Pause) { effc }
  done;
  while not (Queue.is_empty paused) do
    Queue.take paused ()
  done

(* Meanwhile further domains start and end. *)
let on_four_domains ~finished work =
  let domains = List.init 4 (fun _ -> Domain.spawn work) in
  while not (finished ()) do
    ignore (Domain.join (Domain.spawn (fun () -> List.init 1000 string_of_int)))
  done;
  List.iter Domain.join domains
