// Snapshots of Haskell programs.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { holdfast, holdfastJson, holdfastText } from "../support/command.mjs";
import { blocksOf } from "../support/contents.mjs";
import { temporaryDirectory } from "../support/files.mjs";
import { assertNextAnswersAbout } from "../support/first_screen.mjs";
import { compileHaskell, ghcVersion, haskellExample } from "../support/ghc.mjs";
import { heapQuestions, Index } from "../support/index.mjs";
import { runTool } from "../support/ocaml.mjs";
import { assertTotalsAreHeaps } from "../support/sql.mjs";
import { control, startRecorded } from "./control/support.mjs";

function record(program, flags, rtsFlags = []) {
  const file = join(temporaryDirectory(), "test.holdfast");
  const result = holdfast([
    "run",
    "-o",
    file,
    ...flags,
    "--",
    program,
    ...(rtsFlags.length ? ["+RTS"] : []),
    ...rtsFlags,
  ]);
  assert.equal(result.status, 0, result.stderr);
  return { file, ...result };
}

function heap(file, by, ...flags) {
  const answer = holdfastJson(["heap", file, "--by", by, "--limit", "all", ...flags]);
  assert.deepEqual(answer.warnings, []);
  assert.doesNotMatch(JSON.stringify(answer), /SYSTEM/);
  return answer;
}

const snapshotNames = (file) => holdfastJson(["info", file]).snapshots.map(({ name }) => name);

/** The one row that holds the planted array of that many times 10 kB, and little else. */
function holderOf(rows, size) {
  const holders = rows.filter((row) => row.bytes > size * 10_000 && row.bytes < size * 10_000 + 9000);
  assert.equal(holders.length, 1, `the array of ${size} among ${rows.map((row) => `${row.name}: ${row.bytes}`)}`);
  return holders[0];
}

/** The optimiser of GHC 9.0 moves the body of an action into a function of its own. */
const symbolOf = (action) => (ghcVersion === 900 ? `Main.${action}1` : `Main.${action}`);

function checkRoots(file, profiled) {
  const { rows, total_bytes: total } = heap(file, "root");
  const expected = [
    [11, "caf", "Main.table"],
    [12, "stack", profiled ? "blocked" : symbolOf("blocked")],
    [13, "stack", profiled ? "wide" : symbolOf("wide")],
    [14, "stable-ptr", "StablePtr to IORef"],
    [15, "stable-ptr", "StablePtr to MVar"],
    [16, "stable-ptr", "StablePtr to TVar"],
    [17, "stable-ptr", "StablePtr to MutableArray"],
    [18, "stable-ptr", "StablePtr to partial application"],
    [19, "stable-ptr", "StablePtr to interrupted thunk"],
    [21, "weak", "values of weak pointers"],
    [22, "finaliser", "finalisers of weak pointers"],
  ];
  for (const [size, kind, name] of expected) {
    const row = holderOf(rows, size);
    assert.deepEqual([row.kind, row.name], [kind, name]);
  }
  assert.match(holderOf(rows, 12).detail, profiled ? /^Roots\.hs:\d+, thread \d+$/ : /^thread \d+$/);
  assert.equal(holderOf(rows, 20).kind, "stack");
  assert.ok(total < 9_000_000, "what is held only weakly is not counted");

  const cells = heap(file, "ref").rows;
  ["IORef", "MVar", "TVar", "MutableArray"].forEach((cell, index) => {
    assert.ok(holderOf(cells, 14 + index).name.startsWith(cell));
  });
  const types = heap(file, "type").rows.map((row) => row.name);
  for (const type of ["Main.Planted", "ByteArray#", "compact region", "transaction log", "stack"]) {
    assert.ok(types.includes(type), `${type} among ${types}`);
  }
}

const ROOTS = "tests/record/ghc/Roots.hs";
const UNEXPORTED = "tests/record/ghc/Unexported.hs";
const PROFILED = ["-prof", "-fprof-auto-top"];

for (const [way, flags] of [
  ["plain", []],
  ["profiled", PROFILED],
]) {
  test(`every root is named, and totals equal the collector's: ${way}`, () => {
    const program = compileHaskell(ROOTS, flags);
    for (const collector of [[], ["-G3"], ["-G1"]]) {
      const { file, stdout } = record(program, ["--snapshot", "none"], ["-T", ...collector]);
      assert.deepEqual(snapshotNames(file), ["planted λ"]);
      assert.equal(heap(file, "root").total_bytes, Number(stdout));
      checkRoots(file, way === "profiled");
    }
  });

  test(`100 snapshots on four capabilities are whole: ${way}`, () => {
    const program = compileHaskell("tests/record/ghc/Busy.hs", ["-threaded", ...flags]);
    const { file, stdout } = record(program, ["--snapshot", "none"], ["-N4"]);
    assert.equal(stdout, "done\n");
    const { snapshots, warnings } = holdfastJson(["info", file]);
    assert.deepEqual([snapshots.length, warnings], [100, []]);
    const header = way === "profiled" ? 3 : 1;
    for (const { moment } of snapshots.filter((_, index) => index % 10 === 0)) {
      const anchor = heap(file, "root", "--at", moment).rows.find((row) => row.name === "StablePtr to IORef");
      assert.ok(anchor.bytes >= 10_000 * (2 * header + 3) * 8, `${anchor.bytes} bytes at ${moment}`);
    }
  });
}

test("every root is named in the threaded runtime, also with the compacting collector", () => {
  const program = compileHaskell(ROOTS, ["-threaded"]);
  for (const collector of [["-N2"], ["-c"]]) {
    const { rows } = heap(record(program, ["--snapshot", "none"], ["-T", ...collector]).file, "root");
    assert.deepEqual(
      [11, 12, 14, 20, 21].map((size) => holderOf(rows, size).kind),
      ["caf", "stack", "stable-ptr", "stack", "weak"],
    );
  }
});

const HELD_KINDS = [
  ...["GHC.Maybe.Just", "Data.Either.Left", "GHC.Tuple.(,)", "GHC.Base.(:|)", "GHC.Real.(:%)", "GHC.Num.Integer.IP"],
  ...["GHC.Int.I32#", "GHC.Exception.Type.SomeException", "GHC.ForeignPtr.ForeignPtr", "GHC.Conc.Sync.ThreadId"],
  ...["IORef", "MVar", "TVar", "Main.Small"],
];

for (const [way, flags] of [
  ["plain", []],
  ["profiled", PROFILED],
]) {
  test(`names are the same with every GHC, and its newer closures are walked: ${way}`, () => {
    const { file, stdout } = record(compileHaskell("tests/record/ghc/Kinds.hs", flags), ["--snapshot", "none"], ["-T"]);
    const roots = heap(file, "root");
    assert.equal(roots.total_bytes, Number(stdout));
    const names = roots.rows.map((row) => row.name);
    assert.deepEqual(
      HELD_KINDS.filter((kind) => !names.includes(`StablePtr to ${kind}`)),
      [],
    );

    const types = heap(file, "type");
    if (ghcVersion >= 906) {
      assert.equal(holderOf(roots.rows, 23).kind, "stable-ptr");
      assert.equal(types.rows.find((row) => row.name === "continuation").blocks, 1);
    }
    assert.ok(types.rows.some((row) => row.name === "SmallMutableArray#"));
    assert.doesNotMatch(JSON.stringify([roots, types, heap(file, "ref")]), /GHC\.Internal|Tuple\.Prim/);
  });

  const skip = ghcVersion < 906 && "this GHC has no -finfo-table-map";
  test(`-finfo-table-map names what has no symbol, also when stripped: ${way}`, { skip }, () => {
    const program = compileHaskell(UNEXPORTED, ["-finfo-table-map", ...flags]);
    runTool("strip", [program]);
    const { file } = record(program, ["--snapshot", "none"]);
    const blocks = new Map(heap(file, "type").rows.map((row) => [row.name, row.blocks]));
    assert.deepEqual([blocks.get("thunk Main.postponed"), blocks.get("closure Main.scaler")], [3000, 6000]);

    const [table, frame] = heap(file, "root").rows;
    assert.deepEqual([table.kind, table.name], ["caf", "Main.table"]);
    assert.deepEqual([frame.kind, frame.name], ["stack", way === "plain" ? "Main.serve" : "serve"]);
    assert.match(frame.detail, /^Unexported\.hs:2\d$/);

    // Only the place of a closure's code has the bare name.
    assert.equal(holdfastJson(["why", file, "^scaler$"]).total_blocks, 6000);
  });
}

test("without -finfo-table-map, what has no symbol is left unnamed", () => {
  const { rows } = heap(record(compileHaskell(UNEXPORTED), ["--snapshot", "none"]).file, "type");
  assert.match(rows.find((row) => row.blocks === 3000).name, /^thunk (Main\.)?\(local\)$/);
});

test("ticket 881: the memory is in IORefs, made by one cost centre and held by another", () => {
  const [row] = heap(record(haskellExample("ticket881"), []).file, "ref", "--at", "deepest").rows;
  assert.match(row.name, /^IORef made by newCounters < repeatN/);
  assert.deepEqual([row.cells, row.bytes], [200_000, 200_000 * 64]);
  assert.deepEqual([row.root.kind, row.root.name], ["stack", "repeatN"]);
});

test("the command under Next: can be pasted, whatever a cost centre is called", () => {
  const { file, stderr } = record(compileHaskell("tests/record/ghc/Bus.hs", ["-prof", "-fprof-auto"]), []);
  const [owner] = holdfastJson(["explain", file]).owners;
  assert.ok(owner.percent > 90, stderr);
  assertNextAnswersAbout(owner, stderr);
});

test("leaked and wanted IORefs fall in different rows, with no call in the program", () => {
  const { file, stderr } = record(haskellExample("stable-leak"), []);
  assert.match(stderr, /StablePtr to IORef \(stable-ptr\) +15\.0 MB/);
  const [leaked, wanted] = heap(file, "ref").rows;
  assert.match(leaked.name, /^IORef made by mkRef < leak/);
  assert.deepEqual([leaked.cells, leaked.root.kind], [10_000, "stable-ptr"]);
  assert.match(wanted.name, /^IORef made by mkRef < keep/);
  assert.deepEqual([wanted.cells, wanted.root.kind], [4000, "stack"]);
  assert.match(heap(file, "site").rows[0].name, /^payload\.numbers < payload < mkRef/);
  assertTotalsAreHeaps(file);
});

test("at the exit only the leak is left, and an interval gives a series", () => {
  const { file } = record(haskellExample("stable-leak"), ["--snapshot", "exit", "--snapshot", "every=1ms"]);
  assert.ok(snapshotNames(file).filter((name) => name === "every").length > 2);
  const made = heap(file, "ref", "--at", "exit").rows.filter((row) => row.name.includes("mkRef"));
  assert.deepEqual(
    made.map((row) => row.cells),
    [10_000],
  );
});

test("it records when HOLDFAST is set, and otherwise does nothing", () => {
  const cwd = temporaryDirectory();
  const run = (env) =>
    spawnSync(haskellExample("ticket881"), { cwd, env: { ...process.env, ...env }, encoding: "utf8" });
  const off = run({});
  assert.deepEqual([off.status, off.stdout, off.stderr, readdirSync(cwd)], [0, "200000\n", "", []]);
  const on = run({ HOLDFAST: "own.holdfast" });
  assert.deepEqual([on.status, on.stdout, on.stderr, readdirSync(cwd)], [0, "200000\n", "", ["own.holdfast"]]);
  assert.ok(["deepest", "peak"].every((name) => snapshotNames(join(cwd, "own.holdfast")).includes(name)));
});

test("the non-moving collector and the dynamic runtime are refused, and the program runs on", () => {
  const source = "examples/haskell/Ticket881.hs";
  const nonMoving = record(compileHaskell(source), ["--quiet"], ["-xn"]);
  assert.equal(nonMoving.stdout, "200000\n");
  assert.match(nonMoving.stderr, /^holdfast: no snapshots: the non-moving collector[^\n]*\n$/);
  assert.deepEqual(snapshotNames(nonMoving.file), []);

  const dynamic = record(compileHaskell(source, ["-dynamic"]), []);
  assert.equal(dynamic.stdout, "200000\n");
  assert.match(dynamic.stderr, /^holdfast: not recording: [^\n]*link without -dynamic\n$/);
});

test("an unknown type of closure is refused by its number", () => {
  const includes = ["-Irecorder/ghc/cbits", "-Ilib"];
  const program = compileHaskell("tests/record/ghc/unknown_closure.c", ["-no-hs-main", ...includes]);
  assert.match(runTool(program, []), /a closure of type \d+, which this version of holdfast does not know/);
});

for (const way of [[], ["-prof"]]) {
  test(`contents are unboxed words, the start of byte arrays, and static constructors: ${way[0] ?? "plain"}`, () => {
    const program = compileHaskell("tests/record/ghc/Values.hs", way);
    const run = (flags, args = []) => {
      const file = join(temporaryDirectory(), "test.holdfast");
      holdfastText(["run", "-q", "-o", file, "--snapshot", "none", ...flags, "--", program, ...args]);
      return file;
    };
    assert.ok(!readFileSync(run([])).includes("heap-secret"));

    for (const file of [run(["--contents"]), run([], ["keep"])]) {
      assert.equal(statSync(file).mode & 0o777, 0o600);
      const account = blocksOf(file).find(({ type }) => type === "Main.Account");
      const [token, name, limit, isOpen, pin, balance] = account.fields;
      assert.deepEqual([token.fields[0].length, `${token.fields[0].data}`], [100, "heap-secret".padEnd(64, "x")]);

      const shown = ({ type, fields }) => [
        type.split(".").at(-1),
        ...fields.map((field) => (field.fields ? shown(field) : field)),
      ];
      assert.deepEqual(shown(name), ["(:)", ["C#", 104n], ["(:)", ["C#", 105n], ["[]"]]]);
      assert.deepEqual([shown(limit), shown(isOpen)], [["Just", ["I#", 1234567n]], ["True"]]);
      assert.deepEqual([pin, new Float64Array(BigInt64Array.of(balance).buffer)[0]], [-7316492058813n, 1.5]);
    }
  });
}

test("inspect finds the large entry of a Map and of an IntMap, by its key if there are contents", () => {
  const program = compileHaskell("tests/record/ghc/Tables.hs", ["-package", "containers"]);
  const CELL = 3 * 8 + 2 * 8;
  for (const flags of [[], ["--contents"]]) {
    const { file } = record(program, ["--snapshot", "none", ...flags]);
    const inspect = (name) => holdfastJson(["inspect", file, name, "--at", "full"]);
    const largest = (type) => inspect(`@${inspect(`type:${type}`).entries[0].id}`);
    const known = (text) => (flags.length > 0 ? text : null);

    const map = largest("Data.Map.Internal.Bin");
    assert.deepEqual([map.all_entries.count, map.entries[0].key], [500, known('"user-317"')]);
    const session = inspect(`@${map.entries[0].id}`);
    assert.equal(session.entries[0].bytes, 9900 * CELL);
    assert.equal(inspect(`@${session.entries[0].id}`).all_entries.count, 9900);
    if (flags.length > 0) {
      assert.match(session.value, /^Session "user-317" \[1001, 1002, .*\.\.\. 9,900 items, 396 kB\] <317>$/);
      assert.match(session.path, /\["user-317"\]$/);
    }

    const { all_entries, entries } = largest("Data.IntMap.Internal.Bin");
    assert.deepEqual([all_entries.count, entries[0].key, entries[0].bytes], [300, known("<42>"), 5000 * CELL]);
  }
});

test("pinned blocks are held by the small arrays in them", () => {
  const { file, stdout } = record(compileHaskell("tests/record/ghc/Pinned.hs"), [], ["-T"]);
  const answer = heap(file, "owner", "--at", "kept");
  const pinned = answer.outside_kinds.find(({ key }) => key === "pinned");
  assert.ok(pinned.count >= 2000 && pinned.count < 2020, `${pinned.count} blocks`);
  assert.equal(pinned.held_bytes, pinned.count * 4096);
  assert.ok(pinned.used_bytes >= 2000 * 32 && pinned.used_bytes < 2000 * 32 + 20_000, `${pinned.used_bytes} are used`);
  assert.equal(pinned.bytes, pinned.held_bytes - pinned.used_bytes);

  // The runtime counts a block up to the end of its last object.
  const counted = Number(stdout);
  assert.ok(counted > pinned.count * 3000 && counted < pinned.held_bytes + 500_000, `the runtime counts ${counted}`);
  assert.equal(answer.outside[0].kind, "stack");
  assert.ok(answer.outside[0].outside_bytes > 1990 * 4000);
  const garbage = answer.account.rows.find(({ key }) => key === "garbage");
  assert.ok((garbage?.bytes ?? 0) < 1_000_000, `${garbage?.bytes} of garbage`);
});

test("the index changes no answer about a Haskell heap", () => {
  const { file } = record(compileHaskell(ROOTS, PROFILED), ["--snapshot", "none"], ["-T"]);
  const owner = heap(file, "owner").rows.find(({ kind }) => kind === "caf").name;
  const index = new Index();
  for (const question of heapQuestions(file, { owner, pattern: "Main.Planted" })) {
    const { status, stderr } = index.askTwice(question);
    assert.equal(status, 0, `${question.join(" ")}\n${stderr}`);
  }
});

test("a program that stands by takes no snapshot until it is started, and takes marks", async (t) => {
  const flags = ["--standby", "--snapshot", "every=1ns"];
  const program = await startRecorded(t, [compileHaskell("tests/record/ghc/Patient.hs")], flags);
  const tell = (...words) => control(program.child.pid, ...words)[0].sampling;
  assert.equal(tell("mark", "waiting"), false);
  await program.ask("more");
  assert.equal(tell("start"), true);
  await program.ask("more");
  await program.finish();
  const { marks, snapshots } = holdfastJson(["info", program.file]);
  assert.deepEqual(
    marks.map(({ name }) => name),
    ["waiting", "sampling-on"],
  );
  assert.ok(snapshots.length > 0 && snapshots.every((snapshot) => snapshot.time_us >= marks[1].time_us));
});

test("an idle threaded program takes a snapshot on request, and another at SIGTERM", async (t) => {
  const program = await startRecorded(t, [compileHaskell("tests/record/ghc/Patient.hs", ["-threaded"])]);
  const file = join(temporaryDirectory(), "now.holdfast");
  holdfastText(["snapshot", "-q", "--wait", "60s", "--pid", `${program.child.pid}`, "-o", file]);
  program.child.kill("SIGTERM");
  assert.deepEqual(await program.closed, [null, "SIGTERM"]);

  // A cell of the list takes three words.
  for (const snapshot of [heap(file, "root"), heap(program.file, "root", "--at", "exit")]) {
    assert.ok(snapshot.total_bytes > 100_000 * 24);
  }
});
