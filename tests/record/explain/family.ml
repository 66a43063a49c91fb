(* Three processes of different sizes, each under a long name. *)
module A_module_whose_name_is_rather_long = struct
  module And_one_inside_it = struct
    let[@inline never] keep_some_megabytes_for_now megabytes =
      let kept = Array.init (megabytes * 100) (fun _ -> Bytes.create 10_000) in
      print_int megabytes;
      ignore (Sys.opaque_identity kept)
  end
end

open A_module_whose_name_is_rather_long.And_one_inside_it

let () =
  match Sys.argv with
  | [| _; megabytes |] -> keep_some_megabytes_for_now (int_of_string megabytes)
  | _ ->
      List.iter (fun size -> ignore (Sys.command (Filename.quote_command Sys.executable_name [ size ]))) [ "8"; "4" ];
      keep_some_megabytes_for_now 2
