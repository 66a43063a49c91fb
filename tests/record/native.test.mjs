// `holdfast run --native` on unmodified executables.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { binary, holdfast, holdfastJson, holdfastText, soaking } from "../support/command.mjs";
import { assertEstimate, compileNative, NATIVE, nativeBytes, nativeSource, recordNative } from "../support/native.mjs";
import { compile, compilers, root, runTool, temporaryDirectory } from "../support/ocaml.mjs";

const EXACT = ["--rate", "1", "--snapshot", "none"];
const JEMALLOC = { LD_PRELOAD: "libjemalloc.so.2" };
const hasSampler = existsSync(join(binary, "../holdfast-native.so"));
const onSystem = { skip: (process.env.HOLDFAST_OCAML || !hasSampler) && "it needs Debian's own libraries" };

/** Bytes by stack, which is function names from the outermost. */
function stacks(recording, ...flags) {
  const folded = holdfastText(["export", recording, ...NATIVE, ...flags, "--to", "folded", "-o", "-"]);
  const lines = [...folded.matchAll(/^(.*) (\d+)$/gm)];
  return lines.map(([, stack, bytes]) => ({ stack: stack.replaceAll(";", " "), bytes: Number(bytes) }));
}

const sum = (found, pattern) => found.reduce((total, { stack, bytes }) => total + (pattern.test(stack) ? bytes : 0), 0);

function plugin(entry) {
  const path = join(temporaryDirectory(), `${entry}.so`);
  const source = join(root, nativeSource("plugin.cpp"));
  runTool("g++", ["-std=c++17", "-O2", "-g", "-shared", "-fPIC", `-DENTRY=${entry}`, source, "-o", path]);
  return path;
}

function assertKinds(recording, kinds = {}) {
  const found = stacks(recording, "--at", "end");
  const kept = {
    ...{ malloc: 1000, calloc: 2000, aligned_alloc: 3008, memalign: 4000, valloc: 5000, reallocarray: 6000 },
    ...{ posix_memalign: 7000, pvalloc: 8192, realloc: 9000, runtime: 10000, mmap: 6 * 4096, mremap: 20 * 4096 },
    ...kinds,
  };
  const callers = "^_start .* main .* Kinds.outer .*call_back caml_callback.* Kinds.inner .*all_kinds";
  const measured = Object.keys(kept).map((kind) => [kind, sum(found, new RegExp(`${callers} by_${kind}\\b`))]);
  assert.deepEqual(Object.fromEntries(measured), kept);
  assert.equal(sum(found, /incomplete/), 0);
  assert.equal(nativeBytes(recording, "--focus", "^by_realloc$"), 16 + 200_000 + 9000);
}

function runBusy(compiler, environments) {
  const options = { threads: true, flags: ["-cclib", "-ldl"] };
  const program = compileNative(compiler, ["busy_stubs.c", "busy.ml"], options);
  const cwd = temporaryDirectory();
  const source = "void *malloc(unsigned long); void *volatile kept; void busy(void) { kept = malloc(400000); }";
  runTool("cc", ["-shared", "-fPIC", "-xc", "-", "-o", "busy.so"], { cwd, input: source });
  for (let run = 0; run < (soaking ? 200 : 2); run++) {
    const flags = ["--snapshot", "peak,every=100ms", ...(run % 4 === 1 ? ["--cpu"] : [])];
    const env = environments[run % environments.length];
    const { recording, stdout } = recordNative([program, join(cwd, "busy.so")], {
      flags,
      env,
      timeout: 60_000,
      killSignal: "SIGKILL",
    });
    assert.equal(stdout, "20000");
    assertEstimate(nativeBytes(recording, "--at", "end", "--size", "400000..400000"), 24 * 400_000);
  }
}

for (const compiler of compilers) {
  const on = `on ${compiler.version}`;
  const leak = (options) => compileNative(compiler, ["leak_stubs.c", "leak.ml"], options);

  if (!hasSampler) {
    test(`a build without the sampler says so once, and records the rest, ${on}`, () => {
      const { recording, stdout, stderr } = recordNative([leak()]);
      assert.equal(stdout, "200620");
      assert.equal(stderr.match(/C's memory was not sampled/g).length, 1);
      assert.ok(holdfastJson(["info", recording]).allocations.total_bytes > 0);
    });
    continue;
  }

  test(`every way of allocating is counted to the byte, with its whole stack, ${on}`, () => {
    const program = compileNative(compiler, ["kinds_stubs.c", "kinds.ml"]);
    const { recording, stdout, stderr } = recordNative([program], { flags: EXACT });
    assert.deepEqual([stdout, stderr], ["done\n", ""]);
    assertKinds(recording);
  });

  test(`two leaks are found, and neither heaps, Bigarrays nor the recorder count, ${on}`, () => {
    const program = leak({ flags: ["-ccopt", "-Wl,-E"] });
    const { recording } = recordNative([program], { flags: ["--rate", "1e-3"] });
    const found = stacks(recording, "--at", "end");
    assertEstimate(sum(found, /^_start .* main .* Leak Leak.track (caml_c_call )?lose$/), 12e6, 8000);
    assertEstimate(sum(found, /^_start .* main .* Leak Leak.answer (caml_c_call )?lose$/), 8e6, 8000);
    assertEstimate(nativeBytes(recording, "--focus", "^borrow$"), 50e6, 8000);
    assert.equal(sum(found, /borrow/), 0);
    assert.ok(sum(found, /^(?!.* lose$)/) < 1.5e6, JSON.stringify(found));

    const usual = holdfastJson(["top", recording, "--at", "end", "--limit", "all"]);
    assert.ok(usual.rows.some(({ name }) => name.endsWith(".make")));
    assert.ok(!usual.rows.some(({ name }) => name === "lose"));

    runTool("strip", [program]);
    const stripped = recordNative([program], { flags: ["--rate", "0"] }).recording;
    assert.ok(nativeBytes(stripped, "--at", "end", "--ignore", "^lose$") < 3e6);
    assertEstimate(nativeBytes(stripped, "--at", "end", "--focus", "^lose$"), 20e6);
  });

  test(`fibers' stacks and other domains' heaps do not count, ${on}`, { skip: !compiler.hasDomains }, () => {
    const { recording, stdout } = recordNative([compileNative(compiler, ["fibers.ml"])], { flags: ["--rate", "1e-3"] });
    assert.equal(stdout, "21001");
    assert.ok(nativeBytes(recording, "--at", "end") < 1.5e6, JSON.stringify(stacks(recording, "--at", "end")));
  });

  test(`forks, _exit and exec each keep their own, ${on}`, () => {
    const program = compileNative(compiler, ["leak_stubs.c", "family.ml"], { packages: ["unix"] });
    const { recording } = recordNative([program], { flags: EXACT });
    const { processes } = holdfastJson(["info", recording]);
    const lost = processes.map(({ selector }) => nativeBytes(recording, "--process", selector, "--focus", "^lose$"));
    assert.deepEqual(lost.sort(), [1e6, 2e6, 3e6, 4e6]);
  });

  test(`a busy program that forks and opens libraries ends well, ${on}`, () => {
    runBusy(compiler, onSystem.skip ? [{}] : [{}, JEMALLOC, {}]);
  });
}

const [system] = compilers;

test("jemalloc is sampled as glibc's allocator is, and its own mappings are not", onSystem, () => {
  const program = compileNative(system, ["kinds_stubs.c", "kinds.ml"]);
  const { recording } = recordNative([program], { flags: EXACT, env: JEMALLOC });
  assertKinds(recording);
  assert.ok(nativeBytes(recording, "--at", "end") < 1e6);
});

test("C++'s new counts once, and libraries that take turns at one address keep their names", onSystem, () => {
  const plugins = [plugin("first"), plugin("other")];
  const build = (...libraries) =>
    compileNative(system, ["plugins_stubs.c", "plugins.ml"], {
      flags: ["-cclib", ["-Wl,--no-as-needed", "-ldl", ...libraries].join(" ")],
    });
  const [plain, linked] = [build(), build("-lstdc++")];
  for (const [program, env] of [[plain], [linked], [linked, JEMALLOC]]) {
    const { recording } = recordNative([program, ...plugins], { flags: EXACT, env });
    const found = stacks(recording, "--at", "end");
    for (const entry of ["first", "other"])
      assert.equal(sum(found, new RegExp(`^_start .* Plugins .*run_plugin ${entry}$`)), 1000 + 2000 + 3072 + 4000);
  }
});

test("a capped recording carries what is live into its later parts", onSystem, () => {
  const program = compileNative(system, ["leak_stubs.c", "churn.ml"]);
  const { recording } = recordNative([program], { flags: ["--max-size", "1MB"] });
  assert.equal(holdfastJson(["info", recording]).continued, true);
  assertEstimate(nativeBytes(recording, "--at", "end", "--focus", "^lose$"), 5e6);
  assert.equal(nativeBytes(recording, "--focus", "^lose$"), 0);
});

test("the totals of a program that uses SQLite are heaptrack's", onSystem, () => {
  const program = compileNative(system, ["database.ml"], { packages: ["sqlite3"] });
  const cwd = temporaryDirectory();
  runTool("heaptrack", ["-o", "peer", program], { cwd, env: { PATH: process.env.PATH } });
  const data = readdirSync(cwd).find((name) => name.startsWith("peer"));
  runTool("heaptrack_print", ["-f", data, "--flamegraph-cost-type", "peak", "-F", "stacks", "-H", "sizes"], { cwd });
  const lines = (name) => readFileSync(join(cwd, name), "utf8").trim().split("\n");
  const peak = lines("stacks")
    .filter((line) => line.includes("sqlite3"))
    .reduce((total, line) => total + Number(line.split(" ").at(-1)), 0);
  assert.ok(peak > 5e6, `heaptrack's peak is ${peak}`);

  // The runtime's heap is in blocks that are larger than any of SQLite's, and so are its channels.
  const allocated = lines("sizes")
    .map((line) => line.split("\t").map(Number))
    .reduce((total, [size, count]) => total + (size <= 60_000 ? Math.ceil(size / 8) * 8 * count : 0), 0);
  const { recording } = recordNative([program], { flags: ["--rate", "1e-3"] });
  assertEstimate(nativeBytes(recording, "--at", "peak", "--focus", "sqlite3"), peak, 8000);
  assertEstimate(nativeBytes(recording, "--size", "..60000"), allocated, 8000);
});

test("a recorder that is linked into the program does not count", onSystem, () => {
  const program = compileNative(system, ["leak_stubs.c", "leak.ml"], { packages: ["holdfast"], flags: ["-linkall"] });
  const found = stacks(recordNative([program], { flags: ["--rate", "1e-2"] }).recording);
  assertEstimate(sum(found, /Leak.track (caml_c_call )?lose$/), 12e6, 800);
  assert.equal(sum(found, /\bhf_(allocate|reallocate|buffer|map|vector|event|code)/), 0);
});

test("where it cannot work it says so once, and the program runs", onSystem, () => {
  const allocator = `#include <stddef.h>
    void *__libc_malloc(size_t); void *malloc(size_t bytes) { return __libc_malloc(bytes); }`;
  const main = 'let () = print_string "ran"';
  const own = compile(system, { sources: { "allocator.c": allocator, "main.ml": main } });
  const twice = recordNative(["sh", "-c", '"$0" && "$0"', own]);
  assert.equal(twice.stdout, "ranran");
  assert.match(twice.stderr, /^holdfast: cannot sample C's memory: the executable has a malloc of its own[^\n]*\n$/);

  const flags = ["-linkall", "-ccopt", "-static"];
  const linked = recordNative([compile(system, { sources: { "main.ml": main }, packages: ["holdfast"], flags })]);
  assert.equal(linked.stdout, "ran");
  assert.equal(linked.stderr.match(/C's memory was not sampled/g).length, 1);
  assert.match(holdfast(["top", linked.recording, ...NATIVE]).stderr, /has no samples of C's memory.*--native/);
});

test("without the flag nothing stands in for malloc", onSystem, () => {
  const cwd = temporaryDirectory();
  const { stdout } = spawnSync(binary, ["run", "--", "sh", "-c", "echo $LD_PRELOAD"], { cwd, encoding: "utf8" });
  const exported = stdout.split(":").map((library) => runTool("nm", ["-D", "--defined-only", library.trim()]));
  assert.match(exported.join(), / readlink\n/);
  assert.doesNotMatch(exported.join(), / (malloc|free|mmap)\n/);
});
