// What a recording holds.
import assert from "node:assert/strict";
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { holdfast, holdfastJson, holdfastText } from "../support/command.mjs";
import { compile, compilers, temporaryDirectory } from "../support/ocaml.mjs";
import {
  assertSampled,
  bytesOf,
  forEachBuild,
  info,
  MB,
  program,
  record,
  recorded,
  runAlone,
  top,
} from "./recording/support.mjs";

const rate = 1e-3;
const dense = ["--rate", `${rate}`];
const samplesOnly = [...dense, "--snapshot", "none"];
const names = (list) => list.map((item) => item.name);

for (const compiler of compilers) {
  test(`${compiler.version}: ocamlopt's bytes agree with its own count, and its output is the same`, () => {
    const cwd = temporaryDirectory();
    copyFileSync(join(compiler.run("ocamlopt", ["-where"]).trim(), "list.ml"), join(cwd, "big.ml"));
    const commandLine = [compiler.tool("ocamlopt.opt"), "-c", "big.ml"];
    const outputs = () => ["big.o", "big.cmx", "big.cmi"].map((name) => readFileSync(join(cwd, name)));
    const plain = runAlone(commandLine, { ...compiler.env, OCAMLRUNPARAM: "v=0x400" }, { cwd });
    const expected = outputs();
    writeFileSync(join(cwd, "big.o"), "");

    const file = recorded(commandLine, dense, { cwd, env: compiler.env });
    assert.deepEqual(outputs(), expected);
    const allocatedWords = Number(plain.stderr.match(/allocated_words: (\d+)/)[1]);
    assertSampled(top(file, "--heap", "minor,promoted,major").total_bytes, 8 * allocatedWords, rate);

    const { processes, allocations, warnings } = info(file);
    assert.deepEqual(warnings, []);
    assert.equal(processes.length, 1, "the shell and the assembler are not recorded");
    assert.equal(processes[0].command_line, commandLine.join(" "));
    assert.match(processes[0].gc_settings, /minor_heap_size=262144 space_overhead=\d+/);
    assert.ok(allocations.promote_events > 0 && allocations.collect_events > 0);
    assert.ok(allocations.peak_heap_bytes > MB && allocations.peak_resident_bytes > MB);
  });

  test(`${compiler.version}: a stripped executable without -g is recorded behind a script`, () => {
    const cwd = temporaryDirectory();
    writeFileSync(join(cwd, "bare.ml"), "let[@inline never] pair x = (x, x)\nlet kept = Array.init 200_000 pair");
    compiler.run("sh", ["-c", "ocamlopt -ccopt -Wl,-E bare.ml -o bare && strip bare"], { cwd });
    writeFileSync(join(cwd, "script"), "#!/bin/sh\nls >/dev/null\n./bare\n", { mode: 0o755 });
    assertSampled(bytesOf(top(recorded(["./script"], dense, { cwd })), "Bare.pair"), 200_000 * 24, rate);
  });

  test(`${compiler.version}: start and stop make separate recordings`, () => {
    const result = runAlone([program(compiler, "linked", "start_stop.ml")]);
    assert.deepEqual([result.stdout, result.stderr], ["false true false refused", ""]);
    assert.deepEqual(readdirSync(result.directory), ["first.holdfast", "second.holdfast"]);
    const [first, second] = ["first", "second"].map((name) => join(result.directory, `${name}.holdfast`));

    assert.equal(bytesOf(top(first, "--at", "inside"), "Start_stop.first"), 8 * (100_001 + 3));
    assert.equal(bytesOf(top(first), "Start_stop.before"), 0);
    assert.deepEqual([names(info(first).marks), info(first).snapshots], [["inside"], []]);
    assert.deepEqual(names(top(second).rows).slice(0, 1), ["Start_stop.second"]);
    assert.deepEqual([names(info(second).snapshots), info(second).warnings], [["named", "exit"], []]);
  });

  test(`${compiler.version}: bytecode that loads the library records under run, with snapshots`, () => {
    const cwd = temporaryDirectory();
    writeFileSync(join(cwd, "byte.ml"), 'let kept = Array.make 1_000_000 0\nlet () = Holdfast.snapshot "here"');
    const env = compiler.envWithLibraries;
    compiler.run("ocamlfind", ["ocamlc", "-g", "-package", "holdfast", "-linkpkg", "byte.ml", "-o", "byte"], {
      cwd,
      env,
    });
    const result = record([compiler.tool("ocamlrun"), "byte"], dense, { cwd, env });
    assert.deepEqual([result.status, result.stderr], [0, ""]);
    assert.equal(info(result.file).snapshots[0].name, "here");
    assertSampled(top(result.file, "--at", "end").rows[0].bytes, 8 * MB, rate);
  });
}

forEachBuild(["preloaded", "linked", "bytecode"], (label, scenarios, form) => {
  test(`${label}: a leak heads the end, and a spike the peak and its mark`, () => {
    const { file, stdout } = record([scenarios(), "leak-and-spike"], dense);
    assert.equal(stdout, "done");
    const heads = { end: ["Scenarios.leak", 10], peak: ["Scenarios.spike", 40] };
    if (form !== "preloaded") heads.spike = heads.peak;
    for (const [moment, [name, megabytes]] of Object.entries(heads)) {
      const [row] = top(file, "--at", moment).rows;
      assert.deepEqual([row.name, row.file], [name, "scenarios.ml"], moment);
      assertSampled(row.bytes, megabytes * MB, rate);
    }
    assertSampled(bytesOf(top(file), "Scenarios.churn"), 100 * MB, rate);
    assert.equal(info(file).processes.length, 1, "linked and preloaded together, it records once");
    if (form === "preloaded") return;

    // Bytecode also allocates each function's own closure under its name, and that stays.
    const spikeAt = (mark) => bytesOf(top(file, "--at", mark, "--focus", "hold_spike"), "Scenarios.spike");
    assertSampled(spikeAt("spike"), 40 * MB, rate);
    assert.equal(spikeAt("after"), 0);
  });

  test(`${label}: threads`, () => {
    const file = recorded([scenarios(), "threads"], samplesOnly);
    assertSampled(bytesOf(top(file), "Scenarios.churn"), 100 * MB, rate);
    assertSampled(bytesOf(top(file, "--at", "end"), "Scenarios.spike"), 20 * MB, rate);
    assert.match(info(file).processes[0].gc_settings, /space_overhead=99/);
  });

  test(`${label}: forked and executed children share the file`, () => {
    const { file, stdout, stderr } = record([scenarios(), "children"], dense);
    assert.equal(stderr, "");
    assert.match(stdout, /^(\d+ ){3}$/, "wait finds no child of ours");
    const [exiting, underscoreExiting, executing] = stdout.split(" ");
    assertSampled(bytesOf(top(file, "--process", exiting), "Scenarios.leak"), 8 * MB, rate);
    assertSampled(bytesOf(top(file, "--process", underscoreExiting), "Scenarios.spike"), 8 * MB, rate);
    assertSampled(bytesOf(top(file, "--process", executing), "Scenarios.leak"), 10 * MB, rate);
    const merged = top(file);
    assertSampled(bytesOf(merged, "Scenarios.leak"), 18 * MB, rate);
    assertSampled(bytesOf(merged, "Scenarios.churn"), 10 * MB, rate);
    assert.deepEqual(merged.warnings, []);
  });
});

forEachBuild(["preloaded", "linked"], (label, scenarios) => {
  test(`${label}: stacks have inlined frames, and a deep one keeps both ends`, () => {
    const file = recorded([scenarios(), "stacks"], samplesOnly);
    assertSampled(bytesOf(top(file, "--focus", "inlining_caller"), "Scenarios.inlined_pair"), 12 * MB, rate);
    assertSampled(bytesOf(top(file, "--focus", "outermost"), "Scenarios.leak"), MB, rate);
  });

  test(`${label}: nothing is lost at exec`, () => {
    const file = recorded([scenarios(), "exec"], dense);
    assertSampled(bytesOf(top(file), "Scenarios.spike"), 8 * MB, rate);
    assert.deepEqual(names(info(file).snapshots), ["peak", "peak"]);
  });

  test(`${label}: the peak snapshot is close to a spike, and is the only one`, () => {
    const { file, directory } = record([scenarios(), "leak-and-spike"]);
    assert.deepEqual([names(info(file).snapshots), readdirSync(directory)], [["peak"], ["out.holdfast"]]);
    const [row] = holdfastJson(["heap", file, "--by", "root"]).rows;
    assert.equal(row.kind, "stack");
    // Three quarters, less the sampling error of two estimates.
    assert.ok(row.bytes > 0.6 * 40 * MB && row.bytes <= 40 * MB, `${row.bytes}`);
  });

  test(`${label}: a peak of one block is caught, with its site`, () => {
    const [row] = holdfastJson(["heap", recorded([scenarios(), "huge"]), "--by", "site"]).rows;
    assert.match(row.name, /Scenarios\.huge_array/);
    assertSampled(row.bytes, 40 * MB);
  });

  test(`${label}: snapshots at intervals and at exit`, () => {
    const file = recorded([scenarios(), "steady"], [...dense, "--snapshot", "every=50ms", "--snapshot", "exit"]);
    const { snapshots } = info(file);
    assert.match(names(snapshots).join(), /^(every,){3,}exit$/);
    for (let index = 1; index < snapshots.length - 1; index++) {
      assert.ok(snapshots[index].time_us - snapshots[index - 1].time_us >= 50_000);
    }
    const [row] = holdfastJson(["heap", file, "--at", "exit"]).rows;
    assert.ok(row.bytes >= 10 * MB && row.bytes < 10 * MB + 100, `${row.bytes}`);
  });
});

forEachBuild(["linked"], (label, scenarios) => {
  test(`${label}: HOLDFAST records without run, children too`, () => {
    const variables = { HOLDFAST: "own.holdfast", HOLDFAST_RATE: `${rate}`, HOLDFAST_SNAPSHOT: "none" };
    const { directory, stderr } = runAlone([scenarios(), "children"], variables);
    assert.deepEqual([readdirSync(directory), stderr], [["own.holdfast"], ""]);
    const file = join(directory, "own.holdfast");
    assertSampled(bytesOf(top(file), "Scenarios.leak"), 18 * MB, rate);
    assert.deepEqual([info(file).allocations.sample_rate, info(file).snapshots], [rate, []]);
  });

  test(`${label}: --rate 0 leaves Memprof to the program, and still takes snapshots`, () => {
    const { file, stdout, stderr } = record([scenarios(), "own-memprof"], ["--rate", "0"]);
    assert.deepEqual([stdout, stderr, names(info(file).snapshots)], ["true", "", ["peak"]]);
  });

  test(`${label}: with --no-collect a mark counts garbage`, () => {
    const file = recorded([scenarios(), "leak-and-spike"], [...samplesOnly, "--no-collect"]);
    assertSampled(bytesOf(top(file, "--at", "after"), "Scenarios.spike"), 40 * MB, rate);
  });
});

for (const compiler of compilers.filter((candidate) => candidate.hasDomains)) {
  for (const form of ["preloaded", "linked", "bytecode"]) {
    test(`${compiler.version}, ${form}: a sample's stack survives a collection that another domain starts`, () => {
      const file = recorded([program(compiler, form, "interrupted.ml")], ["--rate", "0.01", "--snapshot", "none"]);
      const arrays = top(file, "--size", "2408..2408");
      assertSampled(arrays.total_bytes, 30_000 * 2408, 0.01);
      assert.equal(
        top(file, "--size", "2408..2408", "--focus", "Interrupted.allocate").total_bytes,
        arrays.total_bytes,
      );
    });

    test(`${compiler.version}, ${form}: no live block of any domain is reported as collected`, () => {
      const flags = ["--rate", "0.01", "--snapshot", "peak"];
      const file = recorded([program(compiler, form, "domains.ml")], flags);
      const somes = ["--focus", "Domains.fill", "--size", "..16"];
      assertSampled(top(file, ...somes).total_bytes, 300_000 * 16, 0.01);
      assert.equal(top(file, ...somes, "--collected", "..end").total_bytes, 0);
      assertSampled(top(file, ...somes, "--domain", "2").total_bytes, 100_000 * 16, 0.01);
      if (form === "preloaded") return;

      // In bytecode, the first domain allocates the function's own closure, which stays.
      const garbage = ["--focus", "build_garbage", "--domain", "4"];
      assert.ok(top(file, ...garbage).total_bytes > MB);
      assert.equal(top(file, ...garbage, "--at", "blocked").total_bytes, 0);
    });
  }
}

test("dune exec is recorded with the program that it runs, and the summary names the leak", () => {
  const [compiler] = compilers;
  const cwd = temporaryDirectory();
  writeFileSync(join(cwd, "dune-project"), "(lang dune 2.9)");
  writeFileSync(join(cwd, "dune"), "(executable (name app))");
  writeFileSync(join(cwd, "app.ml"), "let kept = Array.make 5_000_000 0\nlet () = print_int (Array.length kept)");
  const result = holdfast(["run", "--", "dune", "exec", "--root", ".", "./app.exe"], { cwd, env: compiler.env });
  assert.deepEqual([result.status, result.stdout], [0, "5000000"]);
  assert.match(result.stderr, /^app\.exe \(pid \d+\) reached .* 40\.\d MB live.* dune\.holdfast/s);
  assert.match(result.stderr, /^ {2}App(\[0\]|\.kept).* 40\.0 MB/m);
  const file = join(cwd, "dune.holdfast");
  assertSampled(top(file, "--process", "app.exe").total_bytes, 40 * MB);
  assert.match(holdfastText(["info", file]), /ocamlopt/);
});

test("linking the library is enough, with no call of it", () => {
  const executable = compile(compilers[0], {
    sources: { "plain.ml": "let _ = Array.make 1_000_000 0" },
    packages: ["holdfast"],
  });
  const { directory } = runAlone([executable], { HOLDFAST: "plain.holdfast" });
  assertSampled(top(join(directory, "plain.holdfast")).total_bytes, 8 * MB);
});
