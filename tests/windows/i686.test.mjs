// 32-bit Windows programs, linked with the library and recorded by the 64-bit holdfast.exe.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { binary, holdfastJson } from "../support/command.mjs";
import { examples } from "../support/examples.mjs";
import { Compiler, compile, root, temporaryDirectory } from "../support/ocaml.mjs";
import {
  assertSameAnswer,
  installReader,
  recordOnWindows,
  windowsCompilers,
  windowsPath,
} from "../support/windows.mjs";

const WORD = 4;
const compiler = new Compiler("4.14-i686", "windows-ocaml");
const linked = (program) => ({ packages: ["holdfast", "unix"], ...program, name: "program.exe" });

function run(command, flags, env = {}) {
  const cwd = temporaryDirectory();
  const wine = ["wine32", join(root, "scripts/with-wine"), "wine"];
  const args = [...wine, binary, "run", "-q", "-o", "small.holdfast", ...flags, "--", ...command];
  const result = spawnSync(join(root, "scripts/with-root"), args, {
    cwd,
    encoding: "utf8",
    env: { ...process.env, ...env },
  });
  assert.equal(result.status, 0, result.stderr);
  return { ...result, file: join(cwd, "small.holdfast") };
}

function record(command, flags) {
  const result = run(command, flags);
  assert.equal(result.stderr, "");
  return result;
}

// Without its build files, a 32-bit program's global is known only by its module and its slot.
for (const example of examples) {
  test(`the ${example.name} example has the same owner and site as in 64 bits`, () => {
    const leak = ({ file }) => {
      const { owners, outside } = holdfastJson(["explain", file]);
      const [{ name, kind }] = example.outside ? outside : owners;
      const [site] = holdfastJson(["heap", file, "--by", "site", "--under", name]).rows;
      return { name: kind === "global" ? name.match(/^\w+/)[0] : name, kind, site: example.site && site.name };
    };
    const flags = ["--snapshot", "exit"];
    const found = leak(record([compile(compiler, linked(example))], flags));
    assert.deepEqual(found, leak(recordOnWindows([compile(windowsCompilers[0], linked(example))], flags)));
    assert.equal(found.kind, example.kind);
  });
}

test("a snapshot's totals equal the runtime's own", () => {
  const program = compile(compiler, linked({ sources: ["tests/record/snapshots/totals.ml"] }));
  const { file, stdout } = record([program], ["--snapshot", "none", "--rate", "0"]);
  const { liveWords, liveBlocks } = JSON.parse(stdout);
  const heap = JSON.parse(assertSameAnswer(["heap", file, "--at", "collected", "--json"]).stdout);
  assert.deepEqual([heap.total_blocks, heap.total_bytes, heap.warnings], [liveBlocks, liveWords * WORD, []]);
});

test("allocations are exact at a mark, and the garbage is gone at exit", () => {
  const program = compile(compiler, linked({ sources: ["tests/windows/programs/workout.ml"], threads: true }));
  const { file } = record([program, "phases"], ["--rate", "1"]);
  const bytes = (name, ...flags) =>
    holdfastJson(["top", file, "--by", "function", "--size", "1000..", ...flags]).rows.find((row) => row.name === name)
      ?.bytes;
  assert.equal(holdfastJson(["info", file]).allocations.word_size, 32);
  assert.equal(bytes("Workout.keep", "--at", "données"), 100 * (1000 + 2 * WORD));
  assert.equal(bytes("Workout.in_thread"), 50_000 + 2 * WORD);
  assert.equal(bytes("Workout.keep", "--at", "dropped"), undefined);
});

test("CPU time is refused by name, and memory is still recorded", () => {
  const { file, stderr } = run([compile(compiler, linked(examples[0]))], ["--cpu"]);
  assert.match(stderr, /32-bit/);
  assert.equal(holdfastJson(["heap", file]).rows[0].name, "Leak[0]");
});

test("a 64-bit reader of build files gives types with the program's standard library, and is refused without", () => {
  const sources = ["store.mli", "store.ml", "main.ml"].map((name) => `tests/record/names/${name}`);
  const program = compile(compiler, linked({ sources, flags: ["-bin-annot"] }));
  const env = { WINEPATH: windowsPath(installReader(windowsCompilers[0])) };
  const flags = ["--rate", "1", "--snapshot", "exit"];
  assert.match(run([program], flags, env).stderr, /not built by the OCaml that built holdfast-types.*its own switch/);

  const { file, stderr } = run([program], flags, { ...env, OCAMLLIB: windowsPath(compiler.env.OCAMLLIB) });
  assert.equal(stderr, "");
  const row = (by, name) =>
    holdfastJson(["heap", file, "--by", by, "--limit", "all"]).rows.find((each) => each.name === name);
  assert.equal(row("root", "Store.table").blocks, 2 + 4 * 1000);
  assert.equal(row("type", "Store.shape").blocks, 3 * 50);
  assert.equal(row("type", "Main.secret").bytes, 200 * 3 * WORD);
});
