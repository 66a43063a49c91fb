(* Holds secrets, none of which is on its command line. Each argument is a step. *)

type account = { token : string; literal : string; pin : int; balance : float }

let hidden = Sys.opaque_identity
let accounts : (string, account) Hashtbl.t = Hashtbl.create 16

let open_account number =
  let token = String.concat "-" [ hidden "heap"; "secret" ] in
  let account = { token; literal = "static-secret"; pin = hidden 7316492058813; balance = hidden 48151.0 +. 0.62342 } in
  Hashtbl.replace accounts (token ^ string_of_int number) account

let step = function
  | "keep" -> Holdfast.keep_contents true
  | "withhold" -> Holdfast.keep_contents false
  | "start" -> Holdfast.start "out.holdfast"
  | "snapshot" -> Holdfast.snapshot "held"
  | "churn" ->
      for _ = 1 to 300_000 do
        ignore (hidden (Bytes.create 16))
      done
  | "grow" ->
      for number = 1 to 20_000 do
        open_account number
      done;
      Holdfast.mark "grown"
  | "wait" ->
      print_endline (string_of_int (Unix.getpid ()));
      ignore (input_line stdin)
  | name -> failwith name

let () =
  Holdfast.span "opening" (fun () -> List.iter open_account (List.init 50 Fun.id));
  List.iter step (List.tl (Array.to_list Sys.argv));
  print_endline "done"
