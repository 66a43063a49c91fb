open Effect.Deep

type _ Effect.t += Next : int Effect.t

let rec nested levels () =
  let effc (type a) (performed : a Effect.t) =
    match performed with
    | Next when levels = 3 -> Some (fun (k : (a, int) continuation) -> continue k (Busy.compute 1))
    | _ -> None
  in
  if levels = 0 then Effect.perform Next + Effect.perform Next else try_with (nested (levels - 1)) () { effc }

let fibers rounds () = List.fold_left ( + ) 0 (List.init rounds (fun _ -> nested 3 ()))

let () =
  Busy.main (fun () ->
      let domain = Domain.spawn (fibers 500) in
      fun () -> fibers 500 () + Domain.join domain)
