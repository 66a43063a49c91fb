let remembered = 64
let resources = Weak.create remembered
let releasers = Array.make remembered 0
let count = ref 0
let forgotten = ref 0

let note resource ~by =
  Weak.set resources (!count mod remembered) (Some resource);
  releasers.(!count mod remembered) <- by;
  incr count

let forget () = forgotten := !count

type claim = { resource : Obj.t; since : int }

let claim resource = { resource; since = !count }

let releaser { resource; since } =
  let oldest = max (max since !forgotten) (!count - remembered) in
  let rec search number =
    if number < oldest then None
    else
      match Weak.get resources (number mod remembered) with
      | Some released when released == resource -> Some releasers.(number mod remembered)
      | Some _ | None -> search (number - 1)
  in
  search (!count - 1)
