(* ocamlopt, and Gc.Memprof with callbacks that do nothing if EMPTY_MEMPROF_RATE is set: the least that any profiler can
   cost. Like a profiler, the callbacks follow each block until it is collected. *)
let follow _ = Some 0

let start_empty_profile rate =
  ignore
    (Gc.Memprof.start ~sampling_rate:(float_of_string rate)
       {
         alloc_minor = follow;
         alloc_major = follow;
         promote = follow;
         dealloc_minor = ignore;
         dealloc_major = ignore;
       })

let () =
  Memtrace.trace_if_requested ();
  Option.iter start_empty_profile (Sys.getenv_opt "EMPTY_MEMPROF_RATE");
  exit (Optmaindriver.main Sys.argv Format.err_formatter)
