let () =
  Busy.main (fun () ->
      let thread = Thread.create Busy.compute 1000 in
      fun () ->
        Thread.join thread;
        Busy.compute 1000)
