external raise : exn -> 'a = "%raise"
external raise_notrace : exn -> 'a = "%raise_notrace"
external ( + ) : int -> int -> int = "%addint"
external get : int array -> int -> int = "%array_safe_get"
external quick : int -> int = "caml_quick" [@@noalloc]
external slow : int -> int = "caml_slow"

let[@inline always] inlined n = slow n + 1
let first = inlined 2

let choose next numbers n =
  try
    match n with
    | 0 -> Some (quick n)
    | 1 -> Some (get numbers n)
    | 2 -> raise_notrace Not_found
    | 3 -> raise End_of_file
    | 4 -> next (inlined n)
    | _ -> None
  with Not_found -> next first
