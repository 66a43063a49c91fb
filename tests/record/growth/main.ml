(* Containers of every kind that change in known ways from one snapshot to the next. *)
module Names = Map.Make (String)
module Pairs = Set.Make (struct type t = int * string let compare = compare end)

type job = { number : int; payload : string }
type state = { jobs : job Queue.t; mutable log : string list; slots : string list array; mutable late : string list }

(* Each takes 8 * words bytes with its header. *)
let text words letter = String.make ((8 * words) - 9) letter
let long ending = String.make 100 'k' ^ ending
let sessions : (string, string list) Hashtbl.t = Hashtbl.create 16
let sizes : string Names.t ref = ref Names.empty
let pairs = ref Pairs.empty
let by_long_key : (string, string) Hashtbl.t = Hashtbl.create 16
let state = Sys.opaque_identity { jobs = Queue.create (); log = []; slots = Array.make 100 []; late = [] }
let visit user words = Hashtbl.replace sessions user (text words 'v' :: Option.value ~default:[] (Hashtbl.find_opt sessions user))
let user number = "user" ^ string_of_int number

let fill () =
  for number = 1 to 200 do
    visit (user number) 10;
    sizes := Names.add (user number) (text 10 's') !sizes;
    pairs := Pairs.add (number, text 3 'p') !pairs;
    Queue.add { number; payload = text 10 'q' } state.jobs;
    state.log <- text 10 'l' :: state.log
  done;
  visit "crawler-bot" 1000;
  Hashtbl.add by_long_key (long "1") (text 500 'a');
  Hashtbl.add by_long_key (long "2") (text 10 'a');
  state.slots.(7) <- [ text 100 'x' ];
  state.slots.(8) <- [ text 2000 'x' ]

let change_keyed () =
  for _ = 1 to 3 do visit "crawler-bot" 1000 done;
  visit (user 5) 20;
  visit (user 201) 300;
  Hashtbl.remove sessions (user 1);
  Hashtbl.remove sessions (user 2);
  sizes := Names.add (user 9) (text 900 's') (Names.add (user 300) (text 700 's') !sizes);
  pairs := Pairs.add (0, text 600 'p') !pairs;
  (* The large entry goes, and another key with the same start and length comes. *)
  Hashtbl.remove by_long_key (long "1");
  Hashtbl.add by_long_key (long "3") (text 800 'a');
  Hashtbl.add by_long_key (long "44") (text 50 'a')

let change_others () =
  ignore (Queue.pop state.jobs);
  Queue.add { number = 201; payload = text 4000 'q' } state.jobs;
  for _ = 1 to 100 do state.log <- text 10 'l' :: state.log done;
  state.slots.(7) <- text 900 'x' :: state.slots.(7);
  state.slots.(9) <- [ text 50 'x' ];
  state.late <- List.init 40 (fun index -> text (10 + index) 'e')

let () =
  fill ();
  Holdfast.snapshot "before";
  change_keyed ();
  Holdfast.snapshot "keyed";
  change_others ();
  Holdfast.snapshot "others"
