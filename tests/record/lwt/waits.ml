(* Each labelled promise has one critical path, which leads to [slow] unless the label says otherwise. Nothing depends on
   a timer's length: [fast] takes one turn of the main loop, and [slow] many. *)
open Lwt.Syntax

let fast = Uninstrumented.after 1
let slow = Uninstrumented.after 20
let render _style () = Lwt.return ()
let mutex = Lwt_mutex.create ()
let pool = Lwt_pool.create 1 (fun () -> Lwt.return ())
let never : unit Lwt_condition.t = Lwt_condition.create ()
let slow_step () = Lwt.map ignore (slow ())
let fast_step () = Lwt.map ignore (fast ())
let unit promise = Lwt.map ignore promise

let request name wait =
  (let* () = fast () in
   let* () = wait () in
   if name = "bad" then failwith "boom" else Lwt.return ())
  [@holdfast.label "request " ^ name]

let scenarios =
  [
    (fun () -> unit (Lwt.both (fast ()) (slow ()) [@holdfast.label "both"]));
    (fun () -> Lwt.join [ slow (); fast () ] [@holdfast.label "join"]);
    (fun () ->
      (let* () = fast () and* () = fast () and* () = slow () in
       Lwt.return ())
      [@holdfast.label "and*"]);
    (fun () ->
      (let%lwt () = fast () and () = slow () in
       Lwt.return ())
      [@holdfast.label "let%lwt and"]);
    (fun () ->
      let reply = slow () in
      Lwt.Infix.(reply >>= render 1) [@holdfast.label "variable"]);
    (fun () -> Lwt.bind (fast ()) (fun () -> slow ()) [@holdfast.label "tail call"]);
    (fun () -> unit (Lwt_list.map_p (fun f -> f ()) [ fast_step; slow_step; fast_step ] [@holdfast.label "map_p"]));
    (fun () -> Lwt_list.iter_s (fun f -> f ()) [ fast_step; slow_step; fast_step ] [@holdfast.label "iter_s"]);
    (fun () -> Lwt_list.iteri_s (fun _ f -> f ()) [ fast_step; slow_step ] [@holdfast.label "iteri_s"]);
    (fun () -> Lwt_list.fold_left_s (fun () f -> f ()) () [ slow_step; fast_step ] [@holdfast.label "fold_left_s"]);
    (fun () -> Lwt_unix.with_timeout 3600. slow [@holdfast.label "with_timeout"]);
    (fun () ->
      Lwt.async (fun () ->
          let* () = Lwt_mutex.lock mutex in
          let+ () = slow () in
          Lwt_mutex.unlock mutex);
      (let+ () = Lwt_mutex.lock mutex in
       Lwt_mutex.unlock mutex)
      [@holdfast.label "lock"]);
    (fun () ->
      Lwt.async (fun () -> Lwt_mutex.with_lock mutex slow);
      Lwt_mutex.with_lock mutex fast [@holdfast.label "with_lock"]);
    (fun () ->
      Lwt.async (fun () -> Lwt_pool.use pool slow);
      Lwt_pool.use pool fast [@holdfast.label "pool"]);
    (fun () ->
      let ready = Lwt_condition.create () in
      Lwt.on_success (slow ()) (fun () -> Lwt_condition.signal ready ());
      Lwt_condition.wait ready [@holdfast.label "condition"]);
    (fun () -> request "good" slow_step);
    (fun () -> Lwt.catch (fun () -> request "bad" slow_step) (fun _ -> Lwt.return ()));
  ]

let () =
  ignore (request "stuck" (fun () -> Lwt_condition.wait never));
  Lwt_main.run (Uninstrumented.in_turn scenarios)
