module Shadow = struct
  module Lwt = Traced
end

module Libraries = Libraries

type site = Promises.site

let here = Promises.set_site

let at site argument =
  here site;
  argument

let label site name promise =
  if Promises.is_on () then Promises.label site name promise;
  promise

let has_hooks = ref false

let main site ~before_iteration ~after_iteration promise =
  if Promises.is_on () && not !has_hooks then (
    has_hooks := true;
    ignore (before_iteration Promises.sleep);
    ignore (after_iteration Promises.wake));
  label site "main" promise
