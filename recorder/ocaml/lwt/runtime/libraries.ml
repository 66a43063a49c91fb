module P = Promises

let traced kind site ?resource make = if P.is_on () then P.enclosing kind site ?resource make else make { P.call = Fun.id }
let each kind site iterate callback items = traced kind site (fun { call } -> iterate (call callback) items)
let each_numbered kind site iterate callback items = traced kind site (fun { call } -> iterate (fun a -> call (callback a)) items)
let fold kind site fold callback first second = traced kind site (fun { call } -> fold (fun a -> call (callback a)) first second)
let within kind site limited limit callback = traced kind site (fun { call } -> limited limit (call callback))

let holding kind site use resource callback =
  traced kind site ~resource:(Obj.repr resource) (fun { call } -> use resource (call callback))

let acquiring kind site acquire resource = traced kind site ~resource:(Obj.repr resource) (fun _ -> acquire resource)

let releasing release resource =
  if P.is_on () then P.release (Obj.repr resource);
  release resource
