// Capturing snapshots: every root, exact totals, and no effect on the program.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { holdfast, holdfastJson } from "../support/command.mjs";
import { compile, compilers, placeSources, root, runTool, temporaryDirectory } from "../support/ocaml.mjs";

const WORD = 8;
const path = (name) => join(root, "tests/record/snapshots", name);
const text = (name) => readFileSync(path(name), "utf8");
const lineOf = (name, comment) =>
  `${name}:${
    text(name)
      .split("\n")
      .findIndex((line) => line.includes(`(* ${comment} *)`)) + 1
  }`;

function record(program, { flags = ["--snapshot", "none"], args = [], env } = {}) {
  const file = join(temporaryDirectory(), "test.holdfast");
  const { status, stdout, stderr } = holdfast(["run", "-o", file, ...flags, "--", program, ...args], { env });
  assert.equal(status, 0, stderr);
  return { file, stdout };
}

function table(file, by, at) {
  const answer = holdfastJson(["heap", file, "--by", by, "--limit", "all", ...(at ? ["--at", at] : [])]);
  assert.deepEqual(answer.warnings, []);
  return answer;
}

/** Asserts that the row which holds just the planted array, and at most a few small blocks, is the one described. */
function assertPlanted(rows, thousands, kind, name, detail = "") {
  const holders = rows.filter(
    (row) => row.bytes > thousands * 1000 * WORD && row.bytes < (thousands * 1000 + 60) * WORD,
  );
  assert.deepEqual(
    // Without build files, flambda's global is known only as a value of its definition.
    holders.map((row) => [row.kind, row.name.replace(/\.\(value\)$/, ""), row.detail]),
    [[kind, name, detail]],
    `the array of ${thousands} thousand`,
  );
  return holders[0];
}

// Where the probe is called, a linked program takes a snapshot, and an unmodified one exits.
const modes = [
  { mode: "linked", packages: ["holdfast"], probe: 'Holdfast.snapshot "here"; exit 0', when: "none" },
  { mode: "preloaded", packages: [], probe: "exit 0", when: "exit" },
];

function recordProbed(compiler, { packages, probe, when }, name, args) {
  const program = compile(compiler, {
    sources: {
      "roots_stubs.c": text("roots_stubs.c"),
      "probe.ml": `let snapshot () : unit = ignore (Sys.opaque_identity (fun () -> ${probe}) ())`,
      [name]: text(name),
    },
    packages: ["dynlink", ...packages],
    // Dynlink needs the executable's symbols, which conda-forge's compilers don't export by themselves.
    flags: ["-ccopt", "-Wl,-E"],
    threads: true,
  });
  return record(program, { flags: ["--snapshot", when], args, env: compiler.env }).file;
}

function compilePlugin(compiler) {
  const cwd = temporaryDirectory();
  placeSources([path("plugin.ml")], cwd);
  compiler.run("ocamlopt", ["-shared", "-g", "plugin.ml", "-o", "plugin.cmxs"], { cwd });
  return join(cwd, "plugin.cmxs");
}

function checkCommonRoots(file) {
  const { rows, total_bytes: total } = table(file, "root");
  const at = (comment) => lineOf("roots.ml", comment);
  assertPlanted(rows, 11, "global", "Roots.global", "roots.ml:8");
  assertPlanted(rows, 12, "c-root", "forgotten_root");
  assertPlanted(rows, 13, "c-root", "caml_register_global_root");
  assertPlanted(rows, 14, "c-root", 'Callback.register "planted"');
  assertPlanted(rows, 15, "finaliser", "Roots.finalise_with_itself.(fun)", at("finaliser"));
  assertPlanted(rows, 16, "weak", "data of ephemerons");
  assertPlanted(rows, 17, "global", "Roots.partial", "roots.ml:42");
  assertPlanted(rows, 18, "global", "Roots.infix", "roots.ml:49");
  assertPlanted(rows, 19, "stack", "Roots.blocked_thread", `${at("thread")}, thread 1`);
  assertPlanted(rows, 20, "stack", "Roots.below_c", `${at("below C")}, thread 0`);
  assertPlanted(rows, 21, "c-root", "CAMLlocal", "thread 0 and others");
  assertPlanted(rows, 23, "global", "Plugin.table", "plugin.ml:1");
  assert.ok(total < 900_000 * WORD, "what is held only weakly is not counted");

  assertPlanted(rows, 22, "stack", "Roots.recurse", `${at("last call")} and other lines, thread 0`);
  const unnamed = rows.filter((row) => row.name === "other roots of the runtime" && row.bytes > 1000);
  assert.deepEqual(unnamed, [], "the collector knows of no sizeable root that has no name");
}

function checkTypes(file) {
  const { rows, outside } = table(file, "type");
  const names = rows.map((row) => row.name);
  for (const name of ["closure Roots.gather", "closure Roots.second_of_two.even", "string", "bigarray", "channel"]) {
    assert.ok(names.includes(name), `${name} among ${names}`);
  }
  const bytesOf = (name) => outside.find((row) => row.name === name).outside_bytes;
  assert.ok(bytesOf("bigarray data") >= 3_000_000 && bytesOf("bigarray data") < 3_100_000, "three slices, one buffer");
  assert.equal(Math.floor(bytesOf("channel buffer") / 65536), 4, "the standard channels and one more");
}

function checkFibers(file) {
  const { rows } = table(file, "root");
  const at = (comment) => lineOf("fibers.ml", comment);
  assertPlanted(rows, 11, "global", "Fibers.paused", "fibers.ml:10");
  assertPlanted(rows, 13, "domain-local", "Domain.DLS", "domain 0 and others");
  const stacks = [
    [12, "Fibers.thread_of_domain", `${at("thread")}, domain 1`],
    [14, "Fibers.blocked_domain", `${at("blocked")}, domain 1`],
    [15, "Fibers.spinning_domain", "domain 2"],
    [16, "Fibers.inner_fiber", `${at("inner")}, domain 0`],
    [17, "Fibers.outer_fiber", `${at("outer")}, domain 0`],
  ];
  for (const [thousands, name, detail] of stacks) {
    const row = rows.find((candidate) => candidate.bytes === (thousands * 1000 + 1) * WORD);
    assert.deepEqual([row?.kind, row?.name], ["stack", name]);
    assert.ok(row.detail.includes(detail), `${detail} in ${row.detail}`);
  }
  const steps = holdfastJson(["why", file, "^array$", "--limit", "all"]).paths.flatMap((found) => found.steps);
  assert.ok(steps.some((step) => step.name === "suspended Fibers.suspended"));
}

function checkLayout(compiler, flags) {
  const program = join(temporaryDirectory(), "check");
  const library = ["ocaml/versions.c", "ocaml/runtime.c", "base/error.c", "base/memory.c"].map((name) => `lib/${name}`);
  const sources = ["recorder/ocaml/compiled_layout.c", ...library, path("check_layout.c")];
  const includes = ["lib", "recorder/ocaml", compiler.run("ocamlopt", ["-where"]).trim()].map((name) => `-I${name}`);
  runTool("cc", ["-ffunction-sections", "-Wl,--gc-sections", ...includes, ...flags, ...sources, "-o", program], {
    cwd: root,
  });
  return runTool(program, []);
}

for (const compiler of compilers) {
  describe(`OCaml ${compiler.version}`, () => {
    test("the table of layouts agrees with the headers", () => {
      if (!compiler.hasDomains) {
        assert.equal(checkLayout(compiler, []), `checked OCaml ${compiler.version}\n`);
        return;
      }
      const directory = temporaryDirectory();
      const configuration = "#define CAML_INTERNALS\n#include <caml/config.h>\n#undef WITH_FRAME_POINTERS\n";
      placeSources(
        { "without.h": configuration, "with.h": `${configuration}#define WITH_FRAME_POINTERS\n` },
        directory,
      );
      const checked = (header) => checkLayout(compiler, ["-include", join(directory, header)]);
      assert.equal(checked("without.h"), `checked OCaml ${compiler.version}\n`);
      assert.equal(checked("with.h"), `checked OCaml ${compiler.version} with frame pointers\n`);
    });

    for (const mode of modes) {
      test(`every root is found and named, ${mode.mode}`, () => {
        const file = recordProbed(compiler, mode, "roots.ml", [compilePlugin(compiler)]);
        checkCommonRoots(file);
        checkTypes(file);
      });

      if (compiler.hasDomains) {
        test(`the roots of domains and fibers are found and named, ${mode.mode}`, () => {
          checkFibers(recordProbed(compiler, mode, "fibers.ml"));
        });
      }
    }

    test("totals equal the runtime's own, and at rate 1 sites are exact", () => {
      const program = compile(compiler, { sources: [path("totals.ml")], packages: ["holdfast"] });
      const atRate = (rate) => record(program, { flags: ["--snapshot", "none", "--rate", rate] });

      // The runtime would also count the sampler's own blocks, which a snapshot leaves out.
      const unsampled = atRate("0");
      const { reachable, liveWords, liveBlocks } = JSON.parse(unsampled.stdout);
      const collected = table(unsampled.file, "root", "collected");
      const { file } = atRate("1");

      // OCaml 5 counts the two words that link each large block to the next.
      const linkWords = compiler.hasDomains ? 3 * 2 : 0;
      assert.deepEqual([collected.total_blocks, collected.total_bytes], [liveBlocks, (liveWords - linkWords) * WORD]);
      assert.equal(collected.rows.filter((row) => row.bytes === reachable * WORD && row.kind === "global").length, 1);

      const young = table(file, "site", "young");
      assert.equal(young.total_bytes - collected.total_bytes, 100 * (2 + 3) * WORD);
      const cells = young.rows.find((row) => row.name.startsWith("Totals.cell"));
      assert.deepEqual([cells.blocks, cells.bytes], [100, 100 * 2 * WORD]);
    });

    test("the program notices nothing, and the same is written in place if no copy can be made", () => {
      const program = compile(compiler, {
        sources: [path("unnoticed_stubs.c"), path("unnoticed.ml")],
        packages: ["unix", "holdfast"],
        flags: ["-ccopt", "-Wl,--wrap=syscall"],
      });
      const heldByData = [[], ["in place"]].map((args) => {
        const { file, stdout } = record(program, { args });
        const nothing = { collections: 0, changed: false, sawChild: false, signals: 0 };
        assert.deepEqual(JSON.parse(stdout), { ...nothing, refused: args.length * 8 });
        assert.equal(holdfastJson(["info", file]).snapshots.length, 8);
        return table(file, "root", "again#8").rows[0].bytes;
      });
      assert.deepEqual(heldByData, [10_000 * 5 * WORD, 10_000 * 5 * WORD]);
    });

    test("100 snapshots of a busy program are whole", () => {
      const program = compile(compiler, {
        sources: [path(compiler.hasDomains ? "ocaml5/tasks.ml" : "ocaml4/tasks.ml"), path("busy.ml")],
        packages: ["holdfast"],
        threads: true,
      });
      const { file, stdout } = record(program, { flags: ["--snapshot", "none", "--rate", "1e-3"] });
      assert.equal(stdout, "49995000");
      const { snapshots, warnings } = holdfastJson(["info", file]);
      assert.deepEqual([snapshots.length, warnings], [100, []]);
      for (const { moment } of snapshots.filter((_, index) => index % 10 === 0)) {
        const anchor = table(file, "root", moment).rows.find((row) => row.name === "Busy.anchor");
        assert.equal(anchor.bytes, (10_001 + 10_000 * 2) * WORD);
      }
    });
  });
}
