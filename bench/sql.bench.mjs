// Queries on a snapshot, which include loading it, beside SQLite's own shell on tables that hold a copy of its rows.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { compile, compilers } from "../tests/support/ocaml.mjs";
import { bestOf, holdfastBinary, measure, printResults, temporaryDirectory } from "./measure.mjs";

const directory = temporaryDirectory();
const file = join(directory, "table.holdfast");
const database = join(directory, "copy.db");

const source = `
  let table = Hashtbl.create 16
  let () = for key = 1 to 1_000_000 do Hashtbl.add table (string_of_int key) [ key ] done`;
const program = compile(compilers[0], { sources: { "main.ml": source } });
measure(holdfastBinary, ["run", "-q", "--snapshot", "exit", "-o", file, "--", program]);

function copy(table, columns, declaration) {
  const csv = measure(holdfastBinary, ["query", file, `SELECT ${columns} FROM ${table}`, "--csv"]).stdout;
  writeFileSync(join(directory, "rows.csv"), csv);
  const commands = [`CREATE TABLE ${table}(${declaration})`, `.import --csv --skip 1 rows.csv ${table}`];
  measure("sqlite3", [database, ...commands], { cwd: directory });
}
copy("blocks", "id, bytes, type, owner", "id INTEGER PRIMARY KEY, bytes INTEGER, type TEXT, owner TEXT");
copy("edges", "source, target", "source INTEGER, target INTEGER");
measure("sqlite3", [database, "CREATE INDEX by_target ON edges(target)"]);

function compared(name, sql) {
  const ours = bestOf(3, holdfastBinary, ["query", file, sql, "--csv"]);
  const peer = bestOf(3, "sqlite3", ["-csv", database, sql]);
  assert.equal(ours.stdout.slice(ours.stdout.indexOf("\n") + 1), peer.stdout);
  return { name, ours: ours.cpuSeconds, peer: peer.cpuSeconds };
}

const GROUPED = "SELECT sum(bytes) FROM blocks GROUP BY owner, type";
const JOINED = "SELECT sum(source) FROM blocks CROSS JOIN edges ON target = id";
const [grouped, table] = [
  ["query", file, GROUPED],
  ["heap", file, "--by", "owner"],
].map((args) => measure(holdfastBinary, args));

printResults("SQL on 3 million blocks", [
  compared("sums by owner and type / sqlite3 on a copy", GROUPED),
  compared("each block's referrers / sqlite3 on an indexed copy", JOINED),
  { name: "memory of those sums / heap --by owner", ours: grouped.peakBytes, peer: table.peakBytes, unit: "bytes" },
]);
