// diff and top on real recordings: marks, snapshots, and a rebuild that moves every line.
import assert from "node:assert/strict";
import { join } from "node:path";
import { before, test } from "node:test";
import { holdfastJson, holdfastText } from "../support/command.mjs";
import { compile, compilers, temporaryDirectory } from "../support/ocaml.mjs";

const ROUNDS = 4;
const CELLS = 50_000;
const CELL_BYTES = 24;

const source = `
let kept = ref []
let[@inline never] leak () = for cell = 1 to ${CELLS} do kept := cell :: !kept done
let () =
  Holdfast.mark "start";
  for _ = 1 to ${ROUNDS} do
    leak ();
    Holdfast.snapshot "round"
  done;
  Holdfast.mark "done"
`;

function record(text) {
  const program = compile(compilers.at(-1), { sources: { "main.ml": text }, packages: ["holdfast"] });
  const recording = join(temporaryDirectory(), "main.holdfast");
  holdfastText(["run", "-o", recording, "--rate", "0.01", "--snapshot", "none", "--", program]);
  return recording;
}

// Four times the 95% error is exceeded less than once in 10^14 runs.
function assertNear(row, bytes) {
  assert.ok(Math.abs(row.delta_bytes - bytes) <= 4 * row.error_bytes, `${JSON.stringify(row)} is far from ${bytes}`);
}

let original;
let rebuilt;
before(() => {
  original = record(source);
  rebuilt = record(`(* A comment\n   that moves every line. *)\n${source}`);
});

test("info spells each mark and snapshot as --at takes it", () => {
  const { marks, snapshots } = holdfastJson(["info", original]);
  assert.deepEqual(
    [...marks, ...snapshots].map(({ moment }) => moment),
    ["start", "done", "round#1", "round#2", "round#3", "round#4"],
  );
  assert.match(holdfastText(["top", original, "--at", "round#2"]), /^Live at "round"[\s\S]*Main\.leak/);
});

test("two marks are compared by their samples", () => {
  const { kind, rows } = holdfastJson(["diff", original, "--from", "start", "--to", "done"]);
  assert.deepEqual([kind, rows[0].name, rows[0].within_error], ["samples", "Main.leak", false]);
  assertNear(rows[0], ROUNDS * CELLS * CELL_BYTES);
});

test("two snapshots are compared exactly, unless --by asks for samples", () => {
  const rounds = ["diff", original, "--from", "round#1", "--to", "round#3"];
  const exact = holdfastJson(rounds);
  assert.deepEqual([exact.by, exact.snapshots.length, exact.rows[0].delta_bytes], ["root", 2, 2 * CELLS * CELL_BYTES]);
  assertNear(holdfastJson([...rounds, "--by", "function"]).rows[0], 2 * CELLS * CELL_BYTES);
  assert.equal(holdfastJson([...rounds, "--series"]).snapshots.length, 3);
});

test("one file alone is the series of its snapshots", () => {
  const { snapshots, rows } = holdfastJson(["diff", original]);
  assert.deepEqual([snapshots.length, rows[0].steady], [ROUNDS, true]);
});

test("a comment added to the source changes no key", () => {
  assert.equal(holdfastJson(["diff", original, rebuilt]).by, "root");
  const { rows } = holdfastJson(["diff", original, rebuilt, "--by", "function", "--at", "done"]);
  const leaks = rows.filter(({ name }) => name === "Main.leak");
  assert.equal(leaks.length, 1);
  assertNear(leaks[0], 0);
});
