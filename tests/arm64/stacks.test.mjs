// The stacks of CPU samples and of C's allocations on an arm64 kernel.
import assert from "node:assert/strict";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { holdfast, holdfastJson } from "../support/command.mjs";
import { assertComplete, assertStacks, assertThreeToOne, stacks } from "../support/cpu.mjs";
import { assertEstimate, compileNative, nativeBytes, recordNative } from "../support/native.mjs";
import { compile, runProgram, temporaryDirectory } from "../support/ocaml.mjs";
import { compiler } from "./machine.mjs";

const sources = (...names) => names.map((name) => `tests/record/cpu/${name}`);

function record(command, options) {
  const recording = join(temporaryDirectory(), "cpu.holdfast");
  const flags = ["-q", "--cpu", "--snapshot", "none", "-o", recording];
  const { status, stderr } = holdfast(["run", ...flags, "--", ...command], options);
  assert.deepEqual([status, stderr], [0, ""]);
  return recording;
}

test("3:1 reads 3:1, through threads and callbacks", () => {
  const program = compile(compiler, { sources: sources("callback_stubs.c", "work.ml", "ratio.ml"), threads: true });
  const recording = record([program]);
  assertThreeToOne(recording);
  assertComplete(recording);
  assertStacks(recording, ["main .* Ratio", "main .* Ratio .*call_back caml_callback.*", "Ratio.in_thread"]);
});

test("stacks cross fibers", { skip: !compiler.hasDomains }, () => {
  const program = compile(compiler, { sources: sources("callback_stubs.c", "work.ml", "ratio_effects.ml") });
  const recording = record([program]);
  assertThreeToOne(recording);
  assertComplete(recording);
  const inFiber = /main .* Ratio_effects.handle .*caml_runstack Ratio_effects.in_fiber .*call_back .*Work.three$/;
  assert.ok(stacks(recording).some((stack) => inFiber.test(stack)));
});

test("99% of ocamlopt's stacks are whole, and its output is unchanged", () => {
  const options = { cwd: temporaryDirectory(), env: compiler.env };
  const library = compiler.run("ocamlopt", ["-where"]).trim();
  copyFileSync(join(library, "camlinternalFormat.ml"), join(options.cwd, "big.ml"));
  const command = [compiler.tool("ocamlopt.opt"), "-w", "-a", "-g", "-S", "-c", "big.ml"];
  const output = () => ["big.s", "big.cmx"].map((name) => readFileSync(join(options.cwd, name), "latin1"));
  runProgram(command[0], command.slice(1), options);
  const plain = output();

  const recording = record(command, options);
  assert.deepEqual(output(), plain);
  const { samples, complete_stacks } = holdfastJson(["info", recording]).cpu;
  assert.ok(samples > 500 && complete_stacks >= 0.99 * samples, `${complete_stacks} of ${samples}`);
  assert.ok(stacks(recording).some((stack) => /Typecore\..* caml_call_gc .*minor/.test(stack)));
});

test("C's two leaks are found under the OCaml code that causes them", () => {
  const program = compileNative(compiler, ["leak_stubs.c", "leak.ml"]);
  const { recording } = recordNative([program], { flags: ["--rate", "1e-3", "--snapshot", "none"] });
  const lost = (caller) => nativeBytes(recording, "--at", "end", "--focus", `^Leak\\.${caller}$`, "--ignore", "borrow");
  assertEstimate(lost("track"), 12e6, 8000);
  assertEstimate(lost("answer"), 8e6, 8000);
});
