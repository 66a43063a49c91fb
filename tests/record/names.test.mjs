// Names and types from build files, on programs whose bindings and types are known.
import assert from "node:assert/strict";
import { appendFileSync, copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { assertRefused, holdfast, holdfastJson, holdfastText } from "../support/command.mjs";
import { compile, compilers, placeSources, temporaryDirectory } from "../support/ocaml.mjs";

const sources = ["store.mli", "store.ml", "main.ml"].map((name) => `tests/record/names/${name}`);
const build = (compiler) => compile(compiler, { sources, flags: ["-bin-annot"] });
const buildBare = (compiler) => compile(compiler, { sources, debug: false, flags: ["-bin-annot"] });
const withTool = (compiler) => ({ env: compiler.envWithTypeReader });
const EXACT = ["--rate", "1", "--snapshot", "exit"];

function record(command, options, flags = EXACT) {
  const file = join(temporaryDirectory(), "names.holdfast");
  const result = holdfast(["run", "-o", file, ...flags, "--", ...[command].flat()], options);
  assert.equal(result.status, 0, result.stderr);
  return { file, summary: result.stderr };
}

const table = (file, ...flags) => holdfastJson(["heap", file, "--limit", "all", ...flags]);
const blocksByName = (file, by) => new Map(table(file, "--by", by).rows.map((row) => [row.name, row.blocks]));
const largestHolders = (file) => table(file).rows.map((row) => row.name);

function assertBlocks(file, by, expected) {
  const blocks = blocksByName(file, by);
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((name) => [name, blocks.get(name)])), expected);
}

const isFlambda = (compiler) => compiler.setting("flambda") === "true";

// Flambda makes a closure and a pair static, and holds their parts directly.
const blocksByGlobal = (compiler) => ({
  "Store.table": 2 + 4 * 1000,
  "Store.Cache.queue": 1 + 3 * 1000,
  "Store.hidden": 1 + 2 * 300,
  "Store.Cache.Inner.counter": 2 + 500,
  "Store.included": 1 + 400,
  "Store.shapes": 6 * 50,
  "Store.twice": isFlambda(compiler) ? 1 : 2,
  "Store.twice (shadowed)": 1,
  "Store.by_name": 3 * 3,
  ...(isFlambda(compiler) ? { "Main.remember.secrets": 3 * 200 } : { "Main.remember": 1 + 3 * 200 }),
});

for (const compiler of compilers) {
  test(`globals, types, fields and cells are named on ${compiler.version}`, () => {
    const program = build(compiler);
    const { file, summary } = record(program, withTool(compiler));
    rmSync(dirname(program), { recursive: true });
    assert.match(summary, /^ {2}OWNER .*\n {2}Store\.table\b.* store\.ml:10 /m);
    assert.doesNotMatch(summary, /^holdfast:/m);
    assertBlocks(file, "root", blocksByGlobal(compiler));
    assertBlocks(file, "type", {
      "(int, Store.session) Hashtbl.t": 1,
      "(int, Store.session) Hashtbl.bucketlist": 1000,
      "Store.session": 1000,
      "int list": 1000,
      "(int * string) Queue.cell": 1000,
      "string list": 300,
      "int option array Atomic.t": 1,
      "int option": 500,
      "Store.shape": 3 * 50,
      "int array Store.By_name.t": 3,
      // Under flambda only a closure holds this one, inside a lazy value.
      "bytes array": isFlambda(compiler) ? undefined : 1,
      // A closure holds these, so only their allocation site tells.
      "Main.secret": 200,
    });

    const { steps } = holdfastJson(["why", file, "^int list$"]).paths[0];
    assert.deepEqual(
      steps.map((step) => step.field_names?.join()),
      [undefined, "data", undefined, "Cons.data", "visits"],
    );
    assert.match(holdfastText(["why", file, "^Store.shape$"]), /Store\.shape {2}\(in head; linked through Pair\./);
    assert.match(
      holdfastText(["heap", file, "--by", "type"]),
      isFlambda(compiler) ? /No type is known for .* \([0-3]\.\d%\)/ : /No type is known for .* \([01]\.\d%\)/,
    );

    const cells = table(file, "--by", "ref").rows.map((row) => `${row.name.split(" made by")[0]}: ${row.blocks}`);
    for (const cell of ["mutable Store.session: 3000", "Hashtbl: 1002", "Queue: 3001", "ref: 601", "Atomic.t: 502"]) {
      assert.ok(cells.includes(cell), `${cell} is not among ${cells}`);
    }
  });

  test(`dune's build files are found, and one Main is not taken for another, on ${compiler.version}`, () => {
    const project = temporaryDirectory();
    writeFileSync(join(project, "dune-project"), "(lang dune 2.9)");
    for (const name of ["first", "second"]) {
      mkdirSync(join(project, name));
      const main = `let ${name} = Array.make 50_000 (Some 0)\nlet () = ignore (Sys.opaque_identity ${name}); Shop.Store.fill ()`;
      const dune = "(executable (name main) (libraries shop))";
      placeSources({ dune, "main.ml": main, "main.mli": "" }, join(project, name));
    }
    mkdirSync(join(project, "shop"));
    placeSources(sources.slice(0, 2), join(project, "shop"));
    writeFileSync(join(project, "shop/dune"), "(library (name shop) (flags -w -a))");
    compiler.run("dune", ["build", "--root", project, "@default", "@check"]);

    for (const name of ["first", "second"]) {
      const { file, summary } = record(join(project, "_build/default", name, "main.exe"), withTool(compiler));
      assert.doesNotMatch(summary, /^holdfast:/m);
      assertBlocks(file, "root", { [`Main.${name}`]: 1, "Shop__Store.hidden": 601 });
    }
  });

  test(`most of the type checker's heap is typed on ${compiler.version}`, () => {
    const cwd = temporaryDirectory();
    copyFileSync(join(compiler.run("ocamlopt", ["-where"]).trim(), "camlinternalFormat.ml"), join(cwd, "big.ml"));
    const command = ["ocamlopt.opt", "-w", "-a", "-stop-after", "typing", "-c", "big.ml"];
    const heap = table(
      record(command, { ...withTool(compiler), cwd }, ["-q", "--rate", "0", "--snapshot", "exit"]).file,
    );
    assert.deepEqual(heap.warnings, []);
    const rows = heap.rows.filter((row) => row.roots.some((root) => root.kind === "global"));
    const reached = rows.reduce((bytes, row) => bytes + row.bytes, 0);
    assert.ok(
      heap.typed_bytes > 0.95 * reached && heap.typed_bytes <= heap.total_bytes,
      `${heap.typed_bytes} of ${reached}`,
    );

    const peak = table(record(command, { ...withTool(compiler), cwd }, ["-q"]).file);
    assert.ok(peak.typed_bytes > 0.95 * peak.total_bytes, `${peak.typed_bytes} of ${peak.total_bytes} at the peak`);
  });
}

const compiler = compilers.at(-1);

// Flambda's symbols have the variables' names.
const unnamedTable = isFlambda(compiler) ? /^Store\.table$/ : /^Store\[\d+\]$/;

test("--build-dir finds the files of a program that was moved, and `names` adds them later", () => {
  const built = buildBare(compiler);
  const program = join(temporaryDirectory(), "moved.exe");
  copyFileSync(built, program);
  const early = record(program, withTool(compiler), [...EXACT, "--build-dir", dirname(built)]).file;

  // Without debugging information, nothing tells flambda's reference from its lazy value.
  const { "Store.hidden": hidden, ...others } = blocksByGlobal(compiler);
  const expected = { ...others, "Store.hidden": isFlambda(compiler) ? undefined : hidden };
  assertBlocks(early, "root", expected);

  const { file } = record(program, withTool(compiler));
  assert.match(largestHolders(file)[0], unnamedTable);
  holdfastText(["names", file, "--build-dir", dirname(built)], withTool(compiler));
  assertBlocks(file, "root", expected);
  assert.ok(holdfastJson(["diff", early, file, "--limit", "all"]).rows.every((row) => !/Store\[/.test(row.name)));

  assertRefused(["names", file, "--build-dir", program], 2, /is not a directory/);
  assertRefused(["names", file], 1, /holdfast-types is not on PATH/, { env: { PATH: dirname(program) } });
  writeFileSync(`${file}.gz`, gzipSync(readFileSync(file)));
  assertRefused(["names", `${file}.gz`], 1, /only to an uncompressed recording/);
  appendFileSync(program, "\0");
  assertRefused(["names", file], 1, /has changed since it was recorded/, withTool(compiler));
});

test("build files of another build give no names", () => {
  const program = buildBare(compiler);
  const cwd = dirname(program);
  const store = join(cwd, "store.ml");

  // As in dune's development profile, the digests of the interface and of the native code stay the same.
  writeFileSync(store, `let intruder = ref []\n${readFileSync(store, "utf8")}`);
  compiler.run("ocamlc", ["-bin-annot", "-c", "store.ml"], { cwd });
  const changedCode = record(program, withTool(compiler));
  assert.match(changedCode.summary, /the build files of Store do not match it/);
  assert.match(
    largestHolders(changedCode.file).slice(0, 3).join(),
    isFlambda(compiler)
      ? /^Store\.table,Store\.Cache\.queue,Store\.\(value\)\[\d+\]$/
      : /^Store\.table,Store\[.*,Store\[\d+\]$/,
  );

  appendFileSync(join(cwd, "store.mli"), "val intruder : unit list ref\n");
  compiler.run("ocamlc", ["-c", "store.mli"], { cwd });
  const changedInterface = record(program, withTool(compiler));
  assert.match(changedInterface.summary, /the build files of Store do not match it/);
  const withoutReader = record(program, { env: compiler.env });
  const inStore = ({ file }) => largestHolders(file).filter((name) => name.startsWith("Store"));
  assert.deepEqual(inStore(changedInterface), inStore(withoutReader));
});

test("a block that contradicts its type is not given it", () => {
  const lie = "let pair () : int * int = Obj.magic (Sys.opaque_identity (Array.make 9000 0))\n";
  const program = compile(compiler, {
    sources: { "inner.ml": `${lie}let box = ref (pair ())`, "outer.ml": "let wrong = Inner.pair ()" },
    flags: ["-bin-annot"],
  });
  const { file, summary } = record(program, withTool(compiler));
  assert.match(summary, /Outer\.wrong does not hold what its type says/);
  assertBlocks(file, "root", { "Inner.box": 2, "Outer.wrong": 1 });
  assertBlocks(file, "type", { "(int * int) ref": 1, "int * int": undefined });
});

test("a damaged table of names costs only the names", () => {
  const { file } = record(buildBare(compiler), withTool(compiler));
  const bytes = readFileSync(file);
  bytes[bytes.length - 1] ^= 1;
  writeFileSync(file, bytes);
  const heap = table(file);
  assert.match(heap.warnings.join(), /lost the names of globals and types/);
  assert.equal(heap.typed_bytes ?? 0, 0);
  assert.match(heap.rows[0].name, unnamedTable);
});
