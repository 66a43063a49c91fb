// The owners of a real heap, beside the sizes that the runtime gives.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { assertRefused, holdfast, holdfastJson, holdfastText } from "../support/command.mjs";
import { compile, compilers } from "../support/ocaml.mjs";
import { recorded } from "./recording/support.mjs";

const ownersOf = (file, ...flags) => holdfastJson(["heap", file, "--by", "owner", ...flags]);

function rowOf({ rows }, name) {
  const row = rows.find((candidate) => candidate.name === name);
  assert.ok(row, `no ${name} among ${rows.map((other) => other.name).slice(0, 9)}`);
  return row;
}

function checkSharing(file, sizes) {
  const owners = ownersOf(file);
  assert.equal(
    owners.rows.reduce((sum, row) => sum + row.bytes, 0),
    holdfastJson(["heap", file]).total_bytes,
  );
  const table = rowOf(owners, "Shop.table = Shop.alias");
  assert.deepEqual([table.bytes, table.reachable_bytes, table.exclusive_bytes], [sizes.table, sizes.table, 0]);
  assert.match(table.what, /^Hashtbl of 3,000/);
  assert.ok(table.also_held_by.some(({ name }) => name === "Shop.add"));
  const entries = table.also_held_by.find(({ name }) => name === "Shop.log").bytes;
  assert.equal(entries, 3000 * 1016);
  const log = rowOf(owners, "Shop.log");
  assert.deepEqual([log.bytes, log.exclusive_bytes, log.reachable_bytes], [sizes.log - entries, log.bytes, sizes.log]);
  assert.equal(rowOf(ownersOf(file, "--demote", "Shop.(table|add)"), "Shop.log").bytes, sizes.log);

  const notes = rowOf(owners, "data in Shop.notes, alive through Shop.keys");
  assert.ok(Math.abs(notes.ephemeron.freed_with_keys - sizes.freed) < 1000, JSON.stringify([notes, sizes]));
  for (const row of [table, notes]) {
    assert.equal(holdfastJson(["why", file, row.selector]).total_bytes, row.bytes);
    assert.equal(holdfastJson(["heap", file, "--under", row.name, "--by", "type"]).total_bytes, row.bytes);
  }
  assert.match(holdfastText(["heap", file, "--tree", "--under", "Shop.alias"]), /Shop\.table[\s\S]*3,000 × string/);
}

function checkBudgets(file) {
  const failed = holdfast(["check", file, "--max-owned", "Shop.table=1MB"]);
  assert.equal(failed.status, 1);
  assert.match(failed.stdout, /FAILED .* owned by "Shop.table": 3\.\d+ MB[\s\S]*Path 1/);
  const passed = holdfast(["check", file, "--max-owned", "Shop.log=2MB"]);
  assert.equal(passed.status, 0);
  assert.match(passed.stderr, /Shop\.log reaches 4\.\d+ MB/);
  assertRefused(["check", file, "--max-owned", "Shop.tabel=1MB"], 1, /no owner matches "Shop.tabel"; did you mean/);
}

for (const compiler of compilers) {
  test(`shared data has one owner, which stays the same, on ${compiler.version}`, () => {
    const program = compile(compiler, { sources: ["tests/record/owners/shop.ml"] });
    const flags = ["--snapshot", "exit", "--names", "auto"];
    const [before, after] = ["0", "120"].map((users) => recorded([program, users], flags));
    checkSharing(before, JSON.parse(execFileSync(program, ["0", "measure"], { encoding: "utf8" })));
    checkBudgets(before);

    // The second index reaches less than the first before, and more afterwards.
    assert.equal(rowOf(ownersOf(before), "Shop.by_id").bytes, rowOf(ownersOf(after), "Shop.by_id").bytes);
    const grown = holdfastJson(["diff", before, after, "--by", "owner"]).rows.filter(
      (row) => Math.abs(row.delta_bytes) > 1000,
    );
    assert.deepEqual(
      grown.map(({ name, delta_bytes }) => [name, delta_bytes]),
      [["Shop.by_name", 120 * (816 + 24)]],
    );
  });
}
