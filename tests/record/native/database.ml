(* SQLite keeps a table and its index in memory from malloc. *)
let () =
  let database = Sqlite3.db_open ":memory:" in
  let run sql = Sqlite3.Rc.check (Sqlite3.exec database sql) in
  run "create table notes (id integer primary key, body text); create index bodies on notes (body)";
  for id = 1 to 4000 do
    run (Printf.sprintf "insert into notes values (%d, '%d%s')" id (id * 7919 mod 4001) (String.make 900 'n'))
  done;
  run "delete from notes where id % 3 = 0";
  assert (Sqlite3.db_close database)
