// `holdfast.exe run --cpu` on unmodified Windows executables.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { holdfast, holdfastJson, soaking } from "../support/command.mjs";
import { assertComplete, assertStacks, assertThreeToOne, cpuRows, cpuSamples, stacks } from "../support/cpu.mjs";
import { compile, root, runTool, temporaryDirectory } from "../support/ocaml.mjs";
import { recordOnWindows, WITHOUT_SYMBOLS, windowsCompilers, windowsPath, wine } from "../support/windows.mjs";

const sources = (...names) => names.map((name) => `tests/record/cpu/${name}`);
const RATIO = { sources: sources("callback_stubs.c", "work.ml", "ratio.ml"), threads: true };
const CPU = ["--cpu"];

// On a loaded machine few stacks may be taken in a step of Wine's CPU clock, which is 10 ms.
const CLOCK_STEP = 10;

// Its automaton has to remember the last 13 characters, which takes ocamllex a while.
const LEXER = `rule token = parse ['a' 'b']* 'a' ${"['a' 'b'] ".repeat(12)} { () }`;

for (const compiler of windowsCompilers) {
  describe(`OCaml ${compiler.version}`, () => {
    const ratio = compile(compiler, RATIO);

    test("3:1 reads 3:1, through threads and callbacks", () => {
      const { file, stdout, stderr } = recordOnWindows([ratio], CPU);
      assert.equal(stdout, wine(ratio).stdout);
      assert.match(stderr, /Work\.three/);
      assertThreeToOne(file, CLOCK_STEP);
      assertComplete(file, CLOCK_STEP);
      assertStacks(file, ["wmain .* Ratio", "wmain .* Ratio .*call_back caml_callback.*", "Ratio.in_thread"]);
      assert.ok(holdfastJson(["info", file]).cpu.threads.some((thread) => thread.name === "main"));
    });

    test("so does a program without symbols, from lld", () => {
      const flags = WITHOUT_SYMBOLS["from lld, with its modules exported"];
      const { file } = recordOnWindows([compile(compiler, { ...RATIO, flags })], CPU);
      assertThreeToOne(file, CLOCK_STEP);
      assertComplete(file, CLOCK_STEP);
      assertStacks(file, [".* Ratio", ".* Ratio .*caml_callback.*", "Ratio.in_thread"]);
    });

    test("the frame tables name the functions of a stripped program", () => {
      const source = `
        let[@inline never] fill () = for _ = 1 to 100_000 do ignore (Sys.opaque_identity (ref 0)) done
        let[@inline never] main () = while Sys.time () < 0.5 do fill () done
        let () = main ()`;
      const program = compile(compiler, { sources: { "churn.ml": source }, flags: WITHOUT_SYMBOLS.stripped });
      const { file } = recordOnWindows([program], CPU);
      assertComplete(file, CLOCK_STEP);
      assert.ok(stacks(file).some((stack) => / caml_program Churn Churn\.main Churn\.fill\b/.test(stack)));
    });

    test("ocamllex has whole stacks, its GC under its own code, and its output unchanged", () => {
      const folder = temporaryDirectory();
      writeFileSync(join(folder, "in.mll"), LEXER);
      const command = [compiler.tool("ocamllex.exe"), "-ml", join(folder, "in.mll")];
      assert.equal(wine(command[0], command.slice(1)).status, 0);
      const plain = readFileSync(join(folder, "in.ml"));
      const { file } = recordOnWindows(command, CPU);
      assert.deepEqual(readFileSync(join(folder, "in.ml")), plain);
      assertComplete(file, CLOCK_STEP);

      const whole = stacks(file).filter((stack) => !stack.includes("<incomplete"));
      assert.ok(whole.some((stack) => / Main\.main .* caml_call_gc \w/.test(stack)));
      const misplaced = whole.filter(
        (stack) => stack.includes(" Lexgen.translate_state") && !stack.includes(" Main Main.main Lexgen.make_dfa "),
      );
      assert.deepEqual(misplaced, []);
    });

    test("a program behind cmd.exe is sampled, and cmd.exe is not", () => {
      const { file } = recordOnWindows(["cmd", "/c", windowsPath(ratio)], CPU);
      assert.deepEqual(
        holdfastJson(["info", file]).processes.map((process) => process.executable),
        [windowsPath(ratio)],
      );
      assertThreeToOne(file, CLOCK_STEP);
    });
  });
}

const compiler = windowsCompilers.find((candidate) => candidate.hasDomains);

test("stacks cross fibers, also from a callback, in each domain", () => {
  const program = compile(compiler, { sources: sources("callback_stubs.c", "work.ml", "ratio_effects.ml") });
  const { file } = recordOnWindows([program], CPU);
  assertThreeToOne(file, CLOCK_STEP);
  assertComplete(file, CLOCK_STEP);
  const fiber = "Ratio_effects.handle .*caml_runstack Ratio_effects.in_fiber";
  const starts = [
    "wmain .* Ratio_effects",
    "Ratio_effects.in_domain Ratio_effects.handle .* Ratio_effects.in_outer_fiber",
  ];
  assertStacks(
    file,
    starts.flatMap((start) => [`${start} ${fiber}`, `${start} ${fiber} .*call_back .*`]),
  );
});

test("with the library, memory and CPU time are one process's, and its work is labelled", () => {
  const source = `let () =
    Unix.sleepf 0.3;
    while Sys.time () < 0.5 do for _ = 1 to 10_000 do ignore (Sys.opaque_identity (ref 0)) done done`;
  const program = compile(compiler, { sources: { "churn.ml": source }, packages: ["holdfast", "unix"] });
  const { file } = recordOnWindows([program], [...CPU, "--rate", "0.1"]);
  const info = holdfastJson(["info", file]);
  assert.equal(info.processes.length, 1);
  assert.ok(info.allocations.total_samples > 0);
  assert.ok(cpuRows(file).get("<holdfast>") > 0);
  assert.equal(cpuSamples(file, "--focus", "^(caml_memprof|NtDelayExecution)"), 0);
  assert.ok(info.cpu.samples >= 500 - 2 * CLOCK_STEP, `${info.cpu.samples} samples`);
});

const busyRuns = soaking ? 200 : 40;
test(`a busy program is not disturbed, in ${busyRuns} runs`, () => {
  const main = readFileSync(join(root, "tests/record/cpu/busy_effects.ml"), "utf8");
  const busy = readFileSync(join(root, "tests/windows/programs/restless.ml"), "utf8");
  const program = compile(compiler, { sources: { "busy.ml": busy, "main.ml": main }, threads: true });
  const expected = wine(program).stdout;
  assert.match(expected, /^\d+ \d+/);
  for (let run = 0; run < busyRuns; run++) {
    const { stdout, stderr } = recordOnWindows([program], [...CPU, "--quiet"]);
    assert.deepEqual([stdout, stderr], [expected, ""]);
  }
});

test("stripped bytecode runs on, and is said to have no symbols", () => {
  const program = compile(compiler, {
    sources: { "main.ml": "let () = exit 3" },
    bytecode: true,
    flags: WITHOUT_SYMBOLS.stripped,
  });
  const result = holdfast(["run", "--cpu", "--", program], { cwd: temporaryDirectory() });
  assert.equal(result.status, 3);
  assert.match(result.stderr, /program\.exe has no symbols of its runtime, so its CPU time is not sampled/);
});

test("GNU ld's flag gives a PDB that names OCaml's functions", () => {
  const pdb = join(temporaryDirectory(), "program.pdb");
  compile(compiler, { ...RATIO, flags: ["-ccopt", `-link -Wl,--pdb=${pdb}`] });
  assert.match(runTool("llvm-pdbutil", ["dump", "--publics", pdb]), /`camlWork\.three_\d+`/);
});
