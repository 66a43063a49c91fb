open Checkers

type env = { table : int array; lookup : int -> int }

let[@inline never] rebuild old =
  {
    table = Array.make 2000 (Array.length old.table);
    lookup = (fun depth -> if depth = 0 then old.table.(0) else old.lookup (depth - 1));
  }

let current = ref { table = [||]; lookup = (fun _ -> 0) }

let[@inline never] make number =
  {
    name = { cls = "Class" ^ string_of_int number; meth = string_of_int number };
    lines = Array.make 30 number;
  }

let[@inline never] visit (number, procedure) =
  List.iter (fun (module Checker : CHECKER) -> Checker.run procedure) !registry;
  reporter#add procedure.name;
  ignore (source_of procedure.name);
  failures := Failed (Array.make 9 0.5, procedure.name) :: !failures;
  verdicts := `Unsafe (procedure.name, Int64.of_int number) :: !verdicts

let[@inline never] analyse count =
  let todo = List.init count (fun number -> (number, make number)) in
  List.iter visit todo;
  print_endline "analysed";
  print_int (List.length todo)

let () =
  for _ = 1 to 60 do
    current := rebuild !current
  done;
  analyse 2000
