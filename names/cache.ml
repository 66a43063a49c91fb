(* A file holds the fingerprint, the digest of the rest, and the rest as Marshal writes it. The fingerprint covers this
   program, so no other version's bytes are ever unmarshalled. *)

type answer = { table : string; stale : string list }

let kept_files = 32
let unless_failing action = try Some (action ()) with Sys_error _ | Unix.Unix_error _ | End_of_file -> None

let load path ~fingerprint : (string list * answer) option =
  let read () =
    let channel = open_in_bin path in
    Fun.protect ~finally:(fun () -> close_in channel) @@ fun () ->
    let stored_fingerprint = Digest.input channel in
    let digest = Digest.input channel in
    let rest = really_input_string channel (in_channel_length channel - pos_in channel) in
    if stored_fingerprint = fingerprint && Digest.string rest = digest then Some (Marshal.from_string rest 0) else None
  in
  Option.join (unless_failing read)

let remove_oldest directory =
  let with_time name =
    let path = Filename.concat directory name in
    ((Unix.stat path).st_mtime, path)
  in
  Sys.readdir directory |> Array.to_list
  |> List.filter (fun name -> Filename.check_suffix name ".table")
  |> List.map with_time
  |> List.sort (Fun.flip compare)
  |> List.iteri (fun index (_, path) -> if index >= kept_files then Sys.remove path)

let store path ~fingerprint (entry : string list * answer) =
  let directory = Filename.dirname path in
  let temporary, channel = Filename.open_temp_file ~mode:[ Open_binary ] ~temp_dir:directory "unfinished" ".table" in
  let rest = Marshal.to_string entry [] in
  List.iter (output_string channel) [ fingerprint; Digest.string rest; rest ];
  close_out channel;
  Sys.rename temporary path;
  remove_oldest directory

let find_or_compute ~directory ~executable ~fingerprint request compute =
  let path = Filename.concat directory (Digest.to_hex (Digest.string executable) ^ ".table") in
  match load path ~fingerprint with
  | Some (lines, answer) when Request.includes (Request.of_lines lines) request -> answer
  | kept ->
      let request = Request.union request (Request.of_lines (Option.fold kept ~none:[] ~some:fst)) in
      let answer = compute request in
      ignore (unless_failing (fun () -> store path ~fingerprint (Request.to_lines request, answer)) : unit option);
      answer
