(* Holds values of many kinds, prints what a snapshot should keep of each, and waits for a line.
   The arguments are a seed and a plugin, which adds a constant of its own. *)

external foreign_string : unit -> Obj.t = "foreign_string"
external unreadable_pointer : unit -> Obj.t = "unreadable_pointer"

type point = { x : float; y : float }
type shape = Dot | Line of point * point | Named of string * shape list

exception Refused of string * int

let kept_bytes = 64
let kept_fields = 256
let hidden = Sys.opaque_identity

let hex text =
  String.concat "" (List.init (String.length text) (fun index -> Printf.sprintf "%02x" (Char.code text.[index])))

let data kind length start = Printf.sprintf "%s:%d:%s" kind length (hex start)

let little_endian number =
  let bytes = Bytes.create 8 in
  Bytes.set_int64_le bytes 0 number;
  Bytes.to_string bytes

let floats count get =
  let bits index = little_endian (Int64.bits_of_float (get index)) in
  data "data" (8 * count) (String.concat "" (List.init (min count kept_fields) bits))

(* A boxed integer's kind is in its serialised form, after a header of 20 bytes, a code and an underscore. *)
let boxed_integer value =
  match (Marshal.to_string value []).[22] with
  | 'i' -> data "int32" 4 (String.sub (little_endian (Int64.of_int32 (Obj.obj value))) 0 4)
  | 'j' -> data "int64" 8 (little_endian (Obj.obj value))
  | _ -> data "nativeint" 8 (little_endian (Int64.of_nativeint (Obj.obj value)))

let rec describe value =
  let tag = Obj.tag value in
  if Obj.is_int value then string_of_int (Obj.obj value)
  else if tag = Obj.string_tag then
    let text : string = Obj.obj value in
    data "data" (String.length text) (String.sub text 0 (min kept_bytes (String.length text)))
  else if tag = Obj.double_tag then floats 1 (fun _ -> Obj.obj value)
  else if tag = Obj.double_array_tag then floats (Obj.size value) (Obj.double_field value)
  else if tag = Obj.custom_tag then boxed_integer value
  else
    let field index = " " ^ describe (Obj.field value index) in
    Printf.sprintf "(%d/%d%s)" tag (Obj.size value) (String.concat "" (List.init (min kept_fields (Obj.size value)) field))

let constants =
  Obj.
    [|
      repr "crawler-bot"; repr ""; repr (Some 3); repr [ 1; 2 ]; repr 2.5; repr { x = 1.; y = -0. }; repr 7l; repr (-8L);
      repr 9n; repr [||]; repr (Named ("outer", [ Dot; Line ({ x = 1.; y = 2. }, { x = 3.; y = 4. }) ])); repr Not_found;
      repr (`Tagged ('c', None)); repr max_int; repr min_int; repr nan;
      repr "a literal that is longer than the sixty-four bytes which a snapshot keeps of it";
    |]

let size bound = if Random.int 4 = 0 then bound - 2 + Random.int 5 else Random.int 12
let any_int64 () = Int64.(shift_right (mul (Random.int64 max_int) 3L) (Random.int 64))

let rec random depth =
  let part () = random (depth - 1) in
  match Random.int (if depth = 0 then 10 else 14) with
  | 0 -> Obj.repr (Int64.to_int (any_int64 ()))
  | 1 -> Obj.repr (String.init (size kept_bytes) (fun _ -> Char.chr (Random.int 256)))
  | 2 -> Obj.repr (Random.float 1e6)
  | 3 -> Obj.repr (Array.init (size kept_fields) (fun _ -> Random.float 1.))
  | 4 -> Obj.repr (Array.init (size kept_fields) (fun _ -> Int64.to_int (any_int64 ())))
  | 5 -> Obj.repr (any_int64 ())
  | 6 -> Obj.repr (Int64.to_int32 (any_int64 ()))
  | 7 -> Obj.repr (Int64.to_nativeint (any_int64 ()))
  | 8 | 9 -> constants.(Random.int (Array.length constants))
  | 10 -> Obj.repr (List.init (Random.int 4) (fun _ -> part ()))
  | 11 -> Obj.repr (Refused (string_of_int depth, Random.bits ()), part ())
  | 12 -> Obj.repr (Array.init (Random.int 70) (fun _ -> Some (random 0)))
  | _ -> Obj.repr (part (), Random.bool (), part ())

let rec even number = number = 0 || odd (number - 1)
and odd number = number <> 0 && even (number - 1)

module type Whole = module type of Registry

let[@inline never] adder addend = hidden (fun number -> number + addend)

let hold value expected =
  Registry.held := value :: !Registry.held;
  print_endline expected

(* At the top level, flambda would make static blocks of the cells. *)
let[@inline never] main () =
  Random.init (int_of_string Sys.argv.(1));
  Dynlink.loadfile Sys.argv.(2);
  List.iter (fun value -> print_endline (describe value)) !Registry.held;
  let described value = hold value (describe value) in
  Array.iter described constants;
  for _ = 1 to 200 do
    described (random 3)
  done;
  hold (Obj.repr (adder (hidden 77))) "closure 77";
  hold (Obj.repr even) "closure";
  hold (Obj.repr odd) "closure";
  hold (Obj.repr (module Registry : Whole)) "(0/2 ? ?)";
  hold (foreign_string ()) "?";
  if Sys.ocaml_version < "5" then hold (unreadable_pointer ()) "?";
  Registry.held := Obj.repr (String.concat " " [ hidden "the"; "values" ]) :: !Registry.held;
  print_endline "ready";
  ignore (input_line stdin);
  print_endline "done"

let () = main ()
