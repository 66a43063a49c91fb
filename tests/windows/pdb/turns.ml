(* Every way in which OCaml's code changes the depth of the stack. *)
external twice : int -> int = "turns_twice" [@@noalloc]
external sum : int -> int -> int -> int -> int -> int -> int -> int = "unused" "turns_sum"
external call_back : (int -> int) -> int -> int = "turns_call_back"

exception Stop of int

let table = Hashtbl.create 16
let latest = ref []
let[@inline never] fail n = if n mod 3 = 0 then raise (Stop n) else n
let[@inline never] fail_quietly n = if n mod 4 = 0 then raise_notrace Exit else n

let[@inline never] choose n =
  try
    (match n mod 7 with
    | 0 -> twice n
    | 1 -> ( try fail n with Stop k -> k + 1)
    | 2 -> sum n 1 2 3 4 5 6
    | 3 -> fail_quietly n
    | 4 -> [| 1; 2 |].(n mod 3)
    | 5 -> call_back fail n
    | _ -> int_of_string (if n mod 2 = 0 then "x" else "7"))
    + 1
  with
  | Exit | Stop _ -> 1
  | Invalid_argument _ | Failure _ -> 2

let[@inline never] rec deep n = if n = 0 then 0 else 1 + deep (n - 1)

let[@inline never] round n =
  latest := List.init 20 (fun index -> (index, float n));
  Hashtbl.replace table (n land 63) !latest;
  choose n + deep (n land 31)

let run rounds =
  let total = ref 0 in
  for n = 1 to rounds do
    Printexc.record_backtrace (n mod 200 > 100);
    total := !total + round n
  done;
  !total
