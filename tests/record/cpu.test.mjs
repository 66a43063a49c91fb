// `holdfast run --cpu` on unmodified executables.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { binary, holdfast, holdfastJson, soaking } from "../support/command.mjs";
import {
  assertComplete,
  assertStacks,
  assertThreeToOne,
  cpuRows,
  cpuSamples,
  DEVIATIONS,
  stacks,
} from "../support/cpu.mjs";
import { compile, compilers, runProgram, runTool, temporaryDirectory } from "../support/ocaml.mjs";

const sources = (...names) => names.map((name) => `tests/record/cpu/${name}`);

function record(command, { flags = [], ...options } = {}) {
  const recording = join(temporaryDirectory(), "cpu.holdfast");
  const result = holdfast(["run", "--cpu", "-o", recording, ...flags, "--", ...command], options);
  assert.equal(result.status, 0, result.stderr);
  return { recording, ...result };
}

function compilerRun(compiler) {
  const cwd = temporaryDirectory();
  copyFileSync(join(compiler.run("ocamlopt", ["-where"]).trim(), "camlinternalFormat.ml"), join(cwd, "big.ml"));
  return {
    command: [compiler.tool("ocamlopt.opt"), "-w", "-a", "-g", "-c", "big.ml", "big.ml"],
    cwd,
    env: compiler.env,
  };
}

const withWholeStacks = ({ name }) => ({ skip: name.endsWith("-musl") && "musl has no unwind tables" });

for (const compiler of compilers) {
  const on = `on ${compiler.version}`;

  test(`3:1 reads 3:1, through threads and callbacks, ${on}`, withWholeStacks(compiler), () => {
    // Not every compiler exports the symbols that a stripped executable needs.
    const program = compile(compiler, {
      sources: sources("callback_stubs.c", "work.ml", "ratio.ml"),
      threads: true,
      flags: ["-ccopt", "-Wl,-E"],
    });
    const { recording, stdout, stderr } = record([program]);
    assert.equal(stdout, runProgram(program, []));
    assert.match(stderr, /Work\.three/);
    assertThreeToOne(recording);
    assertComplete(recording);
    assertStacks(recording, ["main .* Ratio", "main .* Ratio .*call_back caml_callback.*", "Ratio.in_thread"]);

    const { processes, cpu } = holdfastJson(["info", recording]);
    assert.equal(processes.length, 1);
    assert.ok(cpu.threads.some((thread) => thread.name === "main"));
    const [line] = cpuRows(recording, "--by", "line").keys();
    assert.match(line, /work\.ml:[56]\b/);

    runTool("strip", [program]);
    const coarse = record([program], { env: { HOLDFAST_NO_PERF_EVENTS: "1" }, flags: ["--rate", "0"] });
    assertThreeToOne(coarse.recording, 10);
    assert.match(holdfastJson(["info", coarse.recording]).warnings.join(), /kernel's tick/);
  });

  test(
    `ocamlopt has whole stacks, its GC under its own code, and its output unchanged, ${on}`,
    withWholeStacks(compiler),
    () => {
      const { command, ...options } = compilerRun(compiler);
      runTool(command[0], command.slice(1), options);
      const plain = readFileSync(join(options.cwd, "big.o"));
      const { recording } = record(command, options);
      assert.deepEqual(readFileSync(join(options.cwd, "big.o")), plain);
      assertComplete(recording);
      assert.ok(stacks(recording).some((stack) => /Typecore\..* caml_call_gc .*minor/.test(stack)));
      assert.ok(cpuRows(recording).get("<holdfast>") > 0);
      assert.equal(cpuSamples(recording, "--focus", "^(hf_|caml_memprof)"), 0);
    },
  );

  test(`a busy program is not disturbed ${on}`, () => {
    const main = compiler.hasDomains ? sources("busy_effects.ml") : sources("busy_threads.ml");
    const program = compile(compiler, { sources: [...sources("busy.ml"), ...main], threads: true });
    const expected = runProgram(program, []);
    for (let run = 0; run < (compiler.hasDomains && soaking ? 200 : 20); run++) {
      const env = run % 4 === 3 ? { HOLDFAST_NO_PERF_EVENTS: "1" } : {};
      const { stdout, stderr } = record([program], { flags: ["--quiet", "--snapshot", "none"], env });
      assert.deepEqual([stdout, stderr], [expected, ""]);
    }
  });
}

for (const compiler of compilers.filter((candidate) => candidate.hasDomains)) {
  test(
    `stacks cross fibers, also from a callback, in each domain on ${compiler.version}`,
    withWholeStacks(compiler),
    () => {
      const program = compile(compiler, { sources: sources("callback_stubs.c", "work.ml", "ratio_effects.ml") });
      const { recording } = record([program]);
      assertThreeToOne(recording);
      assertComplete(recording);
      const fiber = "Ratio_effects.handle .*caml_runstack Ratio_effects.in_fiber";
      const starts = [
        "main .* Ratio_effects",
        "Ratio_effects.in_domain Ratio_effects.handle .* Ratio_effects.in_outer_fiber",
      ];
      assertStacks(
        recording,
        starts.flatMap((start) => [`${start} ${fiber}`, `${start} ${fiber} .*call_back .*`]),
      );
    },
  );

  test(
    `the samples add up to the CPU time, in user code and in the kernel, on ${compiler.version}`,
    withWholeStacks(compiler),
    () => {
      const program = compile(compiler, {
        packages: ["unix"],
        sources: {
          "reader.ml": `let zeros = Unix.openfile "/dev/zero" [] 0 and buffer = Bytes.create 65536
          let () = Unix.sleepf 0.3; while Sys.time () < 0.6 do ignore (Unix.read zeros buffer 0 65536) done`,
        },
      });
      const { recording } = record([program], { flags: ["--rate", "0"] });
      const total = cpuSamples(recording);
      // Time in the kernel is sampled by ticks of up to 10 ms.
      assert.ok(Math.abs(total - 600) < DEVIATIONS * Math.sqrt(600 * 10) * 0.5, `${total} samples`);
      // Since 2.41, glibc enters the kernel through functions that it does not export.
      const reading = /Reader Unix.read caml_c_call caml_unix_read \S*read( \[libc.so.6\])* <kernel>$/;
      assert.ok(stacks(recording).some((stack) => reading.test(stack)));
    },
  );

  test(`the top functions of ocamlopt are those of perf record on ${compiler.version}`, () => {
    const { command, ...options } = compilerRun(compiler);
    command.push("big.ml", "big.ml");

    // Both sample the same run, so that the machine's speed cannot come between them.
    const recording = join(options.cwd, "cpu.holdfast");
    const run = [binary, "run", "-q", "--cpu", "--rate", "0", "--snapshot", "none", "-o", recording, "--", ...command];
    const perf = spawnSync("perf", ["record", "-e", "cpu-clock:u", "-F", "4000", "-q", "--", ...run], options);
    assert.equal(perf.status, 0, `${perf.error ?? perf.stderr}`);
    const script = runTool("perf", ["script", "--no-demangle", "--comms", "ocamlopt.opt"], options);
    const input = script.replace(/^.*holdfast-\w+\.so.*\n/gm, "");
    const theirs = holdfastJson(["top", "-", "--cpu", "--limit", "10"], { input });

    // perf knows symbols alone: Ctype.copy, where debug information also names the enclosing functions.
    const bare = (name) => name.replace(/\..*\./, ".");
    const ours = [...cpuRows(recording)].filter(([name]) => !name.startsWith("<"));
    const total = ours.reduce((sum, [, samples]) => sum + samples, 0);
    for (const row of theirs.rows.slice(0, 10)) {
      const found = ours.filter(([name]) => bare(name) === row.name).reduce((sum, [, samples]) => sum + samples, 0);
      const expected = (row.samples / theirs.total_samples) * total;
      const variance = expected * (1 + total / theirs.total_samples);
      assert.ok(
        Math.abs(found - expected) <= DEVIATIONS * Math.sqrt(variance),
        `${row.name}: ${found}, not ${expected}`,
      );
    }
  });
}
