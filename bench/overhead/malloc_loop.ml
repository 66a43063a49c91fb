external malloc_loop : int -> unit = "malloc_loop"

let () = malloc_loop (int_of_string Sys.argv.(1))
