type slot = { name : string; contents : Layouts.number; is_spread : bool; is_module : bool }
type compilation_unit = { unit_name : string; slots : slot list; sites : Sites.site list }
type variable = { label : string; holds : Layouts.number; is_argument : bool }
type place = { key : string; own : Layouts.number; variables : variable list }
type t = { units : compilation_unit list; lifted : compilation_unit list; places : place list; layouts : Layouts.layout list }

let rec write_number output number =
  if number < 128 then Buffer.add_uint8 output number
  else (
    Buffer.add_uint8 output (number land 127 lor 128);
    write_number output (number lsr 7))

let write_numbers output = List.iter (write_number output)

let write_text output text =
  write_number output (String.length text);
  Buffer.add_string output text

let write_list write output items =
  write_number output (List.length items);
  List.iter (write output) items

let write_field output { Layouts.label; contents } =
  write_text output label;
  write_number output contents

let write_case output { Layouts.tag; size; fields } =
  write_numbers output [ tag; size ];
  write_list write_field output fields

let write_layout output { Layouts.name; cell; is_partial; cases; otherwise; _ } =
  List.iter (write_text output) [ name; cell ];
  write_numbers output [ Bool.to_int is_partial; Option.fold otherwise ~none:0 ~some:succ ];
  write_list write_case output cases

let write_role output { Layouts.family; role; _ } =
  let kind, related =
    match role with Plain -> (0, []) | Extensible -> (1, []) | Constructor_of values -> (2, [ values ]) | One_of types -> (3, types)
  in
  write_numbers output [ family; kind ];
  write_list write_number output related

let write_constant output (number, name) =
  write_number output ((number lsl 1) lxor (number asr (Sys.int_size - 1)));
  write_text output name

let write_immediates output { Layouts.immediates; _ } =
  let kind, constants =
    match immediates with
    | Unknown -> (0, [])
    | Integers -> (1, [])
    | Characters -> (2, [])
    | Constructors names -> (3, List.mapi (fun number name -> (number, name)) names)
    | Tags tags -> (4, List.map (fun tag -> (Btype.hash_variant tag, "`" ^ tag)) tags)
  in
  write_number output kind;
  write_list write_constant output constants

let write_slot output { name; contents; is_spread; is_module } =
  write_text output name;
  write_numbers output [ contents; Bool.to_int is_spread lor (Bool.to_int is_module lsl 1) ]

let write_site output { Sites.line; start_column; end_column; contents } =
  write_numbers output [ line; start_column; end_column; contents ]

let write_unit output { unit_name; slots; sites } =
  write_text output unit_name;
  write_list write_slot output slots;
  write_list write_site output sites

let write_variable output { label; holds; is_argument } =
  write_text output label;
  write_numbers output [ holds; Bool.to_int is_argument ]

let write_place output { key; own; variables } =
  write_text output key;
  write_number output own;
  write_list write_variable output variables

let to_string { units; lifted; places; layouts } =
  let output = Buffer.create 65536 in
  write_list write_unit output units;
  write_list write_layout output layouts;
  write_list write_unit output lifted;
  write_list write_role output layouts;
  write_list write_place output places;
  write_list write_immediates output layouts;
  Buffer.contents output
