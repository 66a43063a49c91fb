(* A server with a large table, which its own client keeps at full load over a socket. When its input ends, it prints
   the seconds that its slowest requests took. *)
let sessions = Array.init 2_000_000 (fun number -> Some (string_of_int number, Bytes.create 80))
let server, client = Unix.socketpair PF_UNIX SOCK_STREAM 0
let buffer = Bytes.create 64

let send socket text = ignore (Unix.write_substring socket text 0 (String.length text))
let receive socket = Bytes.sub_string buffer 0 (Unix.read socket buffer 0 (Bytes.length buffer))

let answer request =
  let fields = List.init 200 (fun field -> request ^ string_of_int field) in
  match sessions.(int_of_string request) with Some (user, _) -> user ^ List.hd (List.rev fields) | None -> "none"

let rec serve number slow =
  let start = Unix.gettimeofday () in
  send client (string_of_int (number mod Array.length sessions));
  let ready, _, _ = Unix.select [ server; Unix.stdin ] [] [] (-1.) in
  send server (answer (receive server));
  ignore (receive client);
  let seconds = Unix.gettimeofday () -. start in
  if List.mem Unix.stdin ready then slow else serve (number + 1) (if seconds > 2e-4 then seconds :: slow else slow)

let () =
  Gc.full_major ();
  print_endline "ready";
  let slow = serve 0 [] in
  Printf.printf "[%s]\n" (String.concat ", " (List.map (Printf.sprintf "%f") slow))
