let kept = ref []

let[@inline never] before () = kept := Array.make 100_000 0 :: !kept
let[@inline never] first () = kept := Array.make 100_000 1 :: !kept
let[@inline never] second () = kept := Array.make 100_000 2 :: !kept
let show () = Printf.printf "%b " (Holdfast.is_recording ())

let () =
  Holdfast.mark "ignored";
  Holdfast.snapshot "ignored";
  Holdfast.stop ();
  before ();
  show ();
  Holdfast.start ~rate:1. ~snapshots:[] "first.holdfast";
  first ();
  Holdfast.mark "inside";
  show ();
  Holdfast.stop ();
  show ();
  Holdfast.start ~rate:0.01 ~snapshots:[ `Exit ] "second.holdfast";
  kept := [];
  second ();
  Holdfast.snapshot "named";
  try Holdfast.start ~rate:2. "third.holdfast"
  with Invalid_argument _ -> print_string "refused"
