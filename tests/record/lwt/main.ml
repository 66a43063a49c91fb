let log format = Printf.printf (format ^^ "\n")
let show = function Lwt.Return _ -> "return" | Fail failure -> Printexc.to_string failure | Sleep -> "sleep"

(* Every promise here has a label, which the test knows it by. *)
let story () =
  let input, give_input = Lwt.wait () in
  let later, give_later = Lwt.wait () in
  let doubled = (Steps.double (input [@holdfast.label "input"]) [@holdfast.label "doubled"]) in
  let chained =
    (let%lwt _ = doubled in
     (later [@holdfast.label "later"]))
    [@holdfast.label "chained"]
  in
  let broken = (Lwt.map (fun _ -> failwith "secret") doubled [@holdfast.label "broken"]) in
  let passed_on = (Lwt.bind broken Lwt.return [@holdfast.label "passed on"]) in
  let caught = (Lwt.catch (fun () -> passed_on) (fun _ -> Lwt.return_unit) [@holdfast.label "caught"]) in
  let joined = (Lwt.join [ chained; caught ] [@holdfast.label "joined"]) in
  let cancelled = (fst (Lwt.task ()) [@holdfast.label "cancelled"]) in
  let forgotten = (fst (Lwt.wait ()) [@holdfast.label "forgotten"]) in
  Lwt.wakeup give_input 21;
  Lwt.wakeup give_later ();
  Lwt.cancel cancelled;
  List.iter (fun promise -> log "%s" (show (Lwt.state promise))) [ joined; cancelled; forgotten ];
  Lwt_main.run (Lwt_unix.sleep 0.01)

(* What each function does must not change. *)
let rest () =
  let key = Lwt.new_key () in
  let try_all outcome =
    let source, resolver = Lwt.task () in
    let unit_source = Lwt.map ignore source in
    let results =
      Lwt.with_value key (Some "kept") @@ fun () ->
      [
        Lwt.bind source (fun _ -> Lwt.return (log "%s" (Option.get (Lwt.get key))));
        Lwt.finalize (fun () -> unit_source) (fun () -> Lwt.return (log "finalize"));
        Lwt.try_bind (fun () -> source) (fun _ -> Lwt.fail Exit) (fun _ -> Lwt.pause ());
        Lwt.catch (fun () -> raise Not_found) (fun _ -> unit_source);
        (try%lwt unit_source with Exit -> Lwt.return_unit) [%lwt.finally Lwt.return (log "finally")];
        Lwt.map ignore (Lwt.both source source);
        Lwt.map ignore (Lwt.all [ source; source ]);
        Lwt.map ignore (Lwt.nchoose [ source; fst (Lwt.wait ()) ]);
        Lwt.map ignore (Lwt.npick [ Lwt.protected source; fst (Lwt.task ()) ]);
        Lwt.choose [ Lwt.no_cancel unit_source; Lwt.wrap_in_cancelable unit_source ];
        Lwt_list.iter_s (fun _ -> Lwt.bind unit_source Lwt.pause) [ 1; 2 ];
        Lwt.Syntax.(let* _ = source and* _ = source in let+ () = Lwt.pause () in ());
      ]
    in
    Lwt.on_success source (log "success %d");
    Lwt.on_failure source (fun _ -> log "failure");
    Lwt.on_termination source (fun () -> log "termination");
    Lwt.dont_wait (fun () -> unit_source) (fun _ -> log "handler");
    outcome source resolver;
    Lwt_main.run (Steps.count_down 4);
    log "%s" (String.concat " " (List.map (fun promise -> show (Lwt.state promise)) results))
  in
  try_all (fun _ resolver -> Lwt.wakeup resolver (Steps.other ()));
  try_all (fun _ resolver -> Lwt.wakeup_later_exn resolver Exit);
  try_all (fun source _ -> Lwt.cancel source)

(* Prints by how many words the heap grows over many turns of a loop, half of whose binds are not instrumented. *)
let loop () =
  let live_words () =
    Gc.full_major ();
    (Gc.stat ()).live_words
  in
  let before = ref 0 in
  let rec turn remaining =
    if remaining = 20_000 then before := live_words ();
    if remaining = 0 then Lwt_result.return (log "%d" (live_words () - !before))
    else
      let%lwt () = Lwt.pause () in
      Lwt_result.bind (Lwt_result.ok (Lwt.pause ())) (fun () -> turn (remaining - 1))
  in
  ignore (Lwt_main.run (turn 21_000))

let () = List.assoc Sys.argv.(1) [ ("story", story); ("rest", rest); ("loop", loop) ] ()
