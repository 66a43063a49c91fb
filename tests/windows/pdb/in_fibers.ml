open Effect
open Effect.Deep

type _ Effect.t += Pause : int -> int Effect.t | Unknown : unit Effect.t

let rounds = int_of_string Sys.argv.(1)

(* No callback from C, during which a fiber has no parent. *)
let[@inline never] in_fiber () =
  let total = ref (Turns.deep 200) in
  for n = 1 to rounds do
    if n mod 7 <> 5 then total := !total + perform (Pause (Turns.round n))
  done;
  (try perform Unknown with Unhandled _ -> incr total);
  !total

let[@inline never] pass_on work = try_with work () { effc = (fun _ -> None) }

let[@inline never] handle work =
  try_with pass_on work
    {
      effc =
        (fun (type a) (request : a Effect.t) ->
          match request with Pause n -> Some (fun (k : (a, _) continuation) -> continue k (n + 1)) | _ -> None);
    }

let in_domain () = Turns.deep 10 + handle in_fiber + try handle (fun () -> raise Exit) with Exit -> 1

let () =
  let first = in_domain () in
  let domain = Domain.spawn in_domain in
  let second = in_domain () in
  Printf.printf "%d %d %d\n" first second (Domain.join domain);
  exit 7
