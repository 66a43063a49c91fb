open Lwt.Infix

let double promise = promise >|= fun number -> 2 * number
let rec count_down turns = if turns = 0 then Lwt.return_unit else Lwt.pause () >>= fun () -> count_down (turns - 1)

(* Another monad's operator, with an argument whose type must be known first. *)
module Other = struct
  type t = Only of int

  let ( >>= ) (Only number) next = next number
end

let other () = Other.( >>= ) (Other.Only 1) Fun.id + Other.(Only 2 >>= Fun.id)
