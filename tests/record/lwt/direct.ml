(* Lwt_direct resumes code through effects, between promises that are traced. *)

let () =
  let input, give_input = Lwt.wait () in
  let doubled = (Steps.double (input [@holdfast.label "input"]) [@holdfast.label "doubled"]) in
  let task () =
    let number = Lwt_direct.await doubled in
    Lwt_direct.yield ();
    let guarded () = Lwt.return (Lwt_direct.await (Lwt_unix.sleep 0.001)) in
    Lwt_direct.await (Lwt.catch guarded Lwt.fail);
    number + 1
  in
  let printed = Lwt.map print_int (Lwt_direct.spawn task [@holdfast.label "direct"]) in
  Lwt.async (fun () -> Lwt.map (fun () -> Lwt.wakeup give_input 20) (Lwt.pause ()));
  Lwt_main.run printed
