type site = string * string * int * string list * string

(* In the order of the kinds in library_promises.c. *)
type event = Switch | Wait | Read | Resolve | Fail | Cancel | Merge | Label | Sleep | Wake | Signal

external is_on : unit -> bool = "holdfast_lwt_is_on" [@@noalloc]
external write : event -> int -> int -> string -> unit = "holdfast_lwt_event" [@@noalloc]
external write_creation : int -> int -> string -> site -> unit = "holdfast_lwt_create" [@@noalloc]

type task = {
  mutable id : int;  (** after a merge, that of the promise which it became *)
  promise : task Layout.t;
  mutable sources : task list;  (** what it waits for *)
  mutable observer : Layout.observer option;  (** until it is resolved or taken over *)
  mutable taken_over_by : task option;
  mutable claim : Releases.claim option;  (** on the resource that it queues for *)
}

type any = task Layout.t

let any = Layout.of_promise
let no_task = 0
let last_id = ref no_task
let running = ref no_task
let asleep = ref false
let no_site = ("", "", 0, [], "")
let next_site = ref no_site
let set_site site = next_site := site

let take_site () =
  let site = !next_site in
  next_site := no_site;
  site

let wake () =
  if !asleep then write Wake no_task no_task "sleep";
  asleep := false

let sleep () =
  if not !asleep then write Sleep no_task no_task "sleep";
  Releases.forget ();
  asleep := true

let emit event task other text =
  wake ();
  write event task other text

let is_pending promise = Lwt.is_sleeping promise
let rec current task = match task.taken_over_by with Some outer -> current outer | None -> task

let stop_observing task =
  Option.iter (Layout.cancel_observer task.promise) task.observer;
  task.observer <- None;
  task.sources <- []

(* Only the exception's name is recorded: its arguments are the program's data. *)
let finish ~by task failure =
  if Option.is_some task.observer then (
    stop_observing task;
    match failure with
    | None -> emit Resolve by task.id ""
    | Some Lwt.Canceled -> emit Cancel by task.id "Lwt.Canceled"
    | Some failure -> emit Fail by task.id (Printexc.exn_slot_name failure))

let take_releaser task =
  let releaser = Option.bind task.claim Releases.releaser in
  task.claim <- None;
  releaser

(* Observers run after the program's callbacks, so whoever first sees that a promise is resolved says so. *)
let rec catch_up task =
  let task = current task in
  let settle failure =
    let by =
      match (task.sources, take_releaser task, failure) with
      | [], Some releaser, None -> releaser
      | [], _, _ -> !running
      | _ :: _, _, _ -> task.id
    in
    read_sources task;
    finish ~by task failure
  in
  if Option.is_some task.observer then
    match Layout.state task.promise with
    | Pending _ -> ()
    | Fulfilled -> settle None
    | Rejected failure -> settle (Some failure)

and read_sources task =
  let sources = task.sources in
  task.sources <- [];
  sources
  |> List.iter (fun source ->
         catch_up source;
         let source = current source in
         if Option.is_none source.observer then emit Read task.id source.id "")

let follow kind site promise =
  incr last_id;
  let task = { id = !last_id; promise; sources = []; observer = None; taken_over_by = None; claim = None } in
  wake ();
  write_creation !running task.id kind site;
  task.observer <- Some (Layout.observe promise (fun () -> catch_up task));
  task

let follow_and_note kind site promise =
  let task = follow kind site promise in
  Layout.set_note promise task;
  task

(* A promise from code that is not instrumented is named after the function that gave it. *)
let find_or_adopt site origin promise =
  match Layout.state promise with
  | Pending (Some task) -> Some (current task)
  | Pending None -> Some (follow_and_note (if origin = "" then "external" else origin) site promise)
  | Fulfilled | Rejected _ -> None

let adopt_returned ((_, _, _, _, returned) as site) promise = find_or_adopt site returned promise

let adopt_awaited ((_, _, _, origins, _) as site) promises =
  let origin = if List.compare_lengths origins promises = 0 then List.nth origins else fun _ -> match origins with [ all ] -> all | _ -> "" in
  let index = ref (-1) in
  promises
  |> List.filter_map (fun promise ->
         incr index;
         find_or_adopt site (origin !index) promise)

let wait_for task sources =
  task.sources <- List.rev_append sources task.sources;
  List.iter (fun source -> emit Wait task.id source.id "") sources

(* Lwt keeps the outer promise of a merge, so its record goes on under the inner one's number. *)
let take_over ~outer inner =
  emit Merge outer.id inner.id "";
  outer.id <- inner.id;
  outer.sources <- inner.sources;
  outer.claim <- inner.claim;
  stop_observing inner;
  inner.taken_over_by <- Some outer

(* Code that is not instrumented may have merged the task's promise into another. *)
let claim task =
  let task = current task in
  match Layout.state task.promise with
  | Pending (Some outer) when current outer != task ->
      take_over ~outer:(current outer) task;
      current outer
  | Pending None ->
      Layout.set_note task.promise task;
      task
  | Pending (Some _) | Fulfilled | Rejected _ -> task

let switch id =
  running := id;
  emit Switch id no_task ""

let run_as task callback argument ~on_return =
  read_sources task;
  let previous = !running in
  switch task.id;
  match callback argument with
  | result ->
      on_return task result;
      switch previous;
      result
  | exception failure ->
      let backtrace = Printexc.get_raw_backtrace () in
      finish ~by:task.id task (Some failure);
      switch previous;
      Printexc.raise_with_backtrace failure backtrace

let returned_value task _ = finish ~by:task.id task None

let returned_promise site task promise =
  let promise = any promise in
  match Layout.state promise with
  | Fulfilled -> finish ~by:task.id task None
  | Rejected failure -> finish ~by:task.id task (Some failure)
  | Pending _ -> (
      match adopt_returned site promise with
      | Some inner when inner != task && Option.is_some task.observer -> take_over ~outer:task inner
      | Some _ | None -> ())

type continuation = { continue : 'a 'b. ('a -> 'b Lwt.t) -> 'a -> 'b Lwt.t; map : 'a 'b. ('a -> 'b) -> 'a -> 'b }

(* The task is made only after the callbacks, as Lwt makes the promise from them. *)
let continuation_of site slot ~find =
  let run callback argument ~on_return =
    match !slot with Some task -> run_as (find task) callback argument ~on_return | None -> callback argument
  in
  {
    continue = (fun callback argument -> run callback argument ~on_return:(returned_promise site));
    map = (fun callback argument -> run callback argument ~on_return:returned_value);
  }

let created kind site sources promise =
  (match Layout.state (any promise) with
  | Pending None ->
      let sources = adopt_awaited site sources in
      wait_for (follow_and_note kind site (any promise)) sources
  | Pending (Some _) | Fulfilled | Rejected _ -> ());
  promise

let chained kind site source make =
  let sources = adopt_awaited site [ any source ] in
  let slot = ref None in
  let promise = make (continuation_of site slot ~find:claim) in
  let task = follow_and_note kind site (any promise) in
  slot := Some task;
  wait_for task sources;
  promise

(* The task observes the source itself, so it ends with it if its callback is not the one that runs. *)
let watched kind site source make =
  let sources = adopt_awaited site [ any source ] in
  let task = follow kind site (any source) in
  wait_for task sources;
  make (continuation_of site (ref (Some task)) ~find:Fun.id)

let release resource = Releases.note resource ~by:!running

(* The library lets go of the resource once the callback's promise is resolved. *)
let release_after source resource =
  match source with
  | None -> release resource
  | Some source ->
      ignore
        (Layout.observe source.promise (fun () ->
             catch_up source;
             Releases.note resource ~by:(current source).id))

type enclosure = { call : 'a 'b. ('a -> 'b Lwt.t) -> 'a -> 'b Lwt.t }

let enclosing kind site ?resource make =
  let enclosing = ref None and early_sources = ref [] in
  let adopt promise =
    let source = adopt_returned site (any promise) in
    Option.iter (release_after source) resource;
    Option.to_list source
  in
  let call callback argument =
    match Option.map claim !enclosing with
    | Some task ->
        Option.iter (fun releaser -> emit Signal releaser task.id "") (take_releaser task);
        run_as task callback argument ~on_return:(fun task promise -> wait_for task (adopt promise))
    | None ->
        let promise = callback argument in
        early_sources := adopt promise @ !early_sources;
        promise
  in
  let promise = make { call } in
  (match Layout.state (any promise) with
  | Pending None ->
      let task = follow_and_note kind site (any promise) in
      enclosing := Some task;
      if List.compare_length_with !early_sources 0 = 0 then task.claim <- Option.map Releases.claim resource;
      wait_for task (List.rev !early_sources)
  | Pending (Some _) | Fulfilled | Rejected _ -> ());
  early_sources := [];
  promise

let resolving resolver failure =
  match Layout.state (Layout.of_resolver resolver) with
  | Pending (Some task) -> finish ~by:!running (current task) failure
  | Pending None | Fulfilled | Rejected _ -> ()

let label site name promise =
  List.iter (fun task -> emit Label task.id no_task name) (adopt_awaited site [ any promise ])
