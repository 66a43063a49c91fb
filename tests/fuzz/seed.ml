(* The program behind seeds/holdfast, linked with the holdfast library on OCaml 5.3 and recorded by
     holdfast run --rate 0.01 --cpu --timeline --snapshot none -o everything.holdfast -- ./seed.exe work
     holdfast run --rate 1 --snapshot none -o snapshots.holdfast -- ./seed.exe hold
   the second with OCAMLLIB=. so that it lacks the standard library's types.
   seeds/memtrace holds the first, exported. *)

type entry = { name : string; mutable next : entry option }

let kept = ref []
let table : (int, entry) Hashtbl.t = Hashtbl.create 2
let[@inline never] build n = { name = string_of_int n; next = None }

let work () =
  if Unix.fork () = 0 then Unix.execv Sys.executable_name [| "seed"; "rest" |];
  let other = Domain.spawn (fun () -> List.init 300 build) in
  Holdfast.span "building" (fun () ->
      kept := List.init 300 build;
      while Sys.time () < 0.02 do () done);
  Holdfast.counter "kept" (List.length (Domain.join other));
  ignore (Unix.wait ());
  Holdfast.mark "built"

let hold () =
  let buffer = Bigarray.(Array1.create char c_layout 1000) in
  for n = 1 to 2 do
    let entry = build n in
    entry.next <- Some entry;
    Hashtbl.add table n entry;
    kept := build n :: entry :: !kept;
    Gc.finalise (fun _ -> ignore (Sys.opaque_identity buffer)) entry;
    Holdfast.snapshot "held"
  done

let () =
  match Sys.argv.(1) with
  | "work" -> work ()
  | "hold" -> hold ()
  | _ -> kept := List.init 100 build
