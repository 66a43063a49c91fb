(* The order of constructors and fields is Lwt's. A pending state has a single field there; a noted one is a longer
   block with the same tag, which Lwt reads as its own. *)
[@@@warning "-37-69"]

type 'note t = { mutable cell : 'note cell }

and 'note cell =
  | Has_value of Obj.t
  | Has_exception of exn
  | Waiting of callbacks * 'note
  | Proxy of 'note t

and callbacks = {
  mutable regular : callback_list;
  on_cancel : Obj.t;
  how_to_cancel : Obj.t;
  mutable cleanups_deferred : int;
}

and callback_list =
  | No_callbacks
  | Both of callback_list * callback_list
  | Always of Obj.t
  | Removable of observer

and observer = (Obj.t -> unit) option ref

type 'note state = Pending of 'note option | Fulfilled | Rejected of exn

let of_promise promise = Obj.magic (Sys.opaque_identity promise)
let of_resolver resolver = Obj.magic (Sys.opaque_identity resolver)
let rec underlying promise = match promise.cell with Proxy outer -> underlying outer | _ -> promise

(* Matching on [Waiting] with both fields could read past a block of Lwt's. *)
let callbacks_of cell : callbacks = Obj.obj (Obj.field (Obj.repr cell) 0)

let state promise =
  match (underlying promise).cell with
  | Has_value _ | Proxy _ -> Fulfilled
  | Has_exception failure -> Rejected failure
  | Waiting _ as cell ->
      let block = Sys.opaque_identity (Obj.repr cell) in
      Pending (if Obj.size block = 2 then Some (Obj.obj (Obj.field block 1)) else None)

let if_pending promise action =
  let promise = underlying promise in
  match promise.cell with Waiting _ as cell -> action promise (callbacks_of cell) | _ -> ()

let set_note promise note = if_pending promise (fun promise callbacks -> promise.cell <- Waiting (callbacks, note))

let observe promise action =
  let observer = ref (Some (fun _ -> action ())) in
  if_pending promise (fun _ callbacks ->
      callbacks.regular <-
        (match callbacks.regular with No_callbacks -> Removable observer | others -> Both (Removable observer, others)));
  observer

let cancel_observer promise observer =
  observer := None;
  if_pending promise (fun _ callbacks -> callbacks.cleanups_deferred <- callbacks.cleanups_deferred + 1)

let is_block value ~tag ~size = Obj.is_block value && Obj.tag value = tag && Obj.size value = size

let has_state promise ~tag =
  let promise = Obj.repr promise in
  is_block promise ~tag:0 ~size:1 && is_block (Obj.field promise 0) ~tag ~size:1

let callback_list promise = Obj.field (Obj.field (Obj.field (Obj.repr promise) 0) 0) 0

let has_the_shapes () =
  let pending, resolver = Lwt.wait () and inner, _ = Lwt.wait () and other, _ = Lwt.wait () in
  has_state (Lwt.return 1) ~tag:0
  && has_state (Lwt.fail Exit) ~tag:1
  && has_state pending ~tag:2
  && Obj.repr pending == Obj.repr resolver
  && is_block (Obj.field (Obj.field (Obj.repr pending) 0) 0) ~tag:0 ~size:4
  && Obj.is_int (callback_list pending)
  &&
  let (_ : unit Lwt.t) = Lwt.bind pending (fun () -> inner) and (_ : unit Lwt.t) = Lwt.choose [ other; inner ] in
  is_block (callback_list pending) ~tag:1 ~size:1
  && is_block (callback_list other) ~tag:2 ~size:1
  && (Lwt.wakeup resolver ();
      has_state inner ~tag:3)

let notes_survive () =
  let first, resolve_first = Lwt.wait () and second, resolve_second = Lwt.wait () in
  let outer = of_promise (Lwt.bind first (fun () -> second)) and observed = ref false in
  set_note outer 7;
  ignore (observe outer (fun () -> observed := true));
  Lwt.wakeup resolve_first ();
  let merged = state (of_promise second) in
  Lwt.wakeup resolve_second ();
  merged = Pending (Some 7) && !observed && state outer = Fulfilled

let is_as_expected () = has_the_shapes () && notes_survive ()
