(* Threads stand in for domains and for fibers. *)
let interleave count task =
  for _ = 1 to count do
    task Thread.yield
  done

let on_four_domains ~finished:_ work = List.iter Thread.join (List.init 4 (fun _ -> Thread.create work ()))
