// The recorder under ThreadSanitizer, which finds the accesses that a weakly ordered processor could reorder.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { holdfast, holdfastJson, soaking } from "../support/command.mjs";
import { compilerFor, libraryCSources, root, runTool, temporaryDirectory } from "../support/ocaml.mjs";
import { build, follow, until } from "../support/outside.mjs";

const sanitize = ["-fsanitize=thread", "-g", "-O1", "-D_GNU_SOURCE"];

// The sanitizer's own layout of memory leaves no room for the largest random offsets.
const unrandomised = (program, ...args) => ["setarch", ["-R", program, ...args]];

/** A directory with the library's C code built for the sanitizer, which takes the place of the ordinary archive. */
function sanitizedLibrary(compiler) {
  const directory = temporaryDirectory();
  const { files, includes } = libraryCSources(compiler);
  const flags = [...sanitize, ...includes, `-I${compiler.run("ocamlopt", ["-where"]).trim()}`];
  const objects = files.map((file) => join(directory, `${basename(file)}.o`));
  files.forEach((file, index) => {
    runTool("ccache", ["clang", ...flags, "-fPIC", "-c", file, "-o", objects[index]]);
  });
  runTool("ar", ["rcs", join(directory, "libholdfast_stubs.a"), ...objects]);
  if (compiler.hasDomains) {
    const runtime = runTool(join(root, "scripts/ocaml-thread-sanitizer"), []).trim();
    copyFileSync(join(runtime, "libasmrun.a"), join(directory, "libasmrun.a"));
  }
  return directory;
}

const settings = [
  { HOLDFAST_SNAPSHOT: "peak,exit", HOLDFAST_TIMELINE: "1" },
  { HOLDFAST_SNAPSHOT: "every=100ms", HOLDFAST_MAX_SIZE: "4M" },
];

const requests = (pid) => [
  ["snapshot", "-q", "--names", "off", "--wait", "120s", "--pid", pid],
  ["control", pid, "mark", "asked"],
  ["control", pid, "stop"],
  ["control", pid, "start"],
];

for (const compiler of ["4.14", "5.3"].map(compilerFor)) {
  test(`a crowded program has no race in the recorder on ${compiler.version}`, async (context) => {
    const flags = ["-I", sanitizedLibrary(compiler), "-cc", "clang -fsanitize=thread", "-ccopt", "-Wl,--wrap=syscall"];
    const program = build(compiler, ["copies.c", "crowd.ml"], ["holdfast"], "../threads", flags);
    assert.match(runTool("objdump", ["--disassemble=hf_session_writer", program]), /__tsan_read/);

    for (const setting of settings) {
      const file = join(temporaryDirectory(), "crowd.holdfast");
      // OCaml's runtime takes its own locks in both orders.
      const env = {
        ...process.env,
        ...setting,
        HOLDFAST: file,
        HOLDFAST_RATE: "1e-3",
        TSAN_OPTIONS: "detect_deadlocks=0",
      };
      const child = follow(context, spawn(...unrandomised(program), { env }));
      const rounds = () => child.stdout.split("\n").length;
      for (let turn = 0; turn < (soaking ? 20 : 2); turn++) {
        for (const request of requests(`${child.pid}`)) {
          const before = rounds();
          await until(() => rounds() > before);
          const { status, stderr } = holdfast(request);
          assert.equal(status, 0, stderr + child.stderr);
        }
      }
      await child.finish();
      assert.equal(child.stderr, "");
      assert.ok(holdfastJson(["info", file]).snapshots.length > 0);
    }
  });
}

test("the samplers' queues have no race, and a planted one is found", () => {
  const program = join(temporaryDirectory(), "samplers");
  const sources = ["cpu/sample_queue.c", "native/ledger.c", "native/block_table.c"].map((name) => `recorder/${name}`);
  const flags = [...sanitize, "-Ilib", "-Irecorder", "-o", program];
  runTool("clang", [...flags, "tests/threads/samplers.c", ...sources, "build/linux/libholdfast_recorder.a"], {
    cwd: root,
  });
  assert.equal(runTool(...unrandomised(program)), `${4 * 20_000} ${4 * (2 * 20_000 - 100)}\n`);
  assert.match(`${spawnSync(...unrandomised(program, "race")).stderr}`, /data race.*'unguarded'/s);
});
