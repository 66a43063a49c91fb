let rec after turns () = if turns = 0 then Lwt.return () else Lwt.bind (Lwt.pause ()) (after (turns - 1))
let in_turn scenarios = Lwt_list.iter_s (fun scenario -> Lwt.bind (Lwt.pause ()) scenario) scenarios
