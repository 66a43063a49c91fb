type secret = { code : int; note : string }

let remember =
  let secrets = List.init 200 (fun code -> { code; note = String.make 10 'n' }) in
  fun () -> List.length secrets

let () = Store.fill ()
