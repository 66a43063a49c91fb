// What the tests of CPU profiles share, on Linux and under Wine.
import assert from "node:assert/strict";
import { holdfastJson } from "./command.mjs";

/** Samples by innermost function. */
export function cpuRows(recording, ...flags) {
  const answer = holdfastJson(["top", recording, "--cpu", "--limit", "all", ...flags]);
  return new Map(answer.rows.map((row) => [row.name, row.samples]));
}

export const cpuSamples = (recording, ...flags) => holdfastJson(["top", recording, "--cpu", ...flags]).total_samples;

/** Five and a half standard deviations: a sound sampler fails once in 25 million checks. */
export const DEVIATIONS = 5.5;

/** `weight` is how many samples are taken at a time. */
export function assertThreeToOne(recording, weight = 1) {
  const rows = cpuRows(recording);
  const total = rows.get("Work.three") + rows.get("Work.one");
  assert.ok(total >= 100, `only ${total} samples`);
  const share = rows.get("Work.three") / total;
  assert.ok(Math.abs(share - 0.75) <= DEVIATIONS * Math.sqrt((0.75 * 0.25 * weight) / total), `${share} of ${total}`);
}

/** That the stacks were whole, but for as many as 1% would explain. */
export function assertComplete(recording, weight = 1) {
  const { samples, complete_stacks } = holdfastJson(["info", recording]).cpu;
  const allowed = samples / 100 + DEVIATIONS * Math.sqrt((samples / 100) * weight);
  assert.ok(samples - complete_stacks <= allowed, `${complete_stacks} of ${samples} stacks are complete`);
}

/** The distinct stacks of a recording, each as function names from the outermost. */
export function stacks(recording) {
  const found = [];
  const path = [];
  for (const node of holdfastJson([
    "tree",
    recording,
    "--cpu",
    "--min-percent",
    "0",
    "--limit",
    "all",
    "--keep-recursion",
  ]).nodes) {
    path.length = node.depth;
    path.push(node.name);
    if (node.self_samples) found.push(path.join(" "));
  }
  return found;
}

/** Every stack that ends in Work.three is one of these, and each of these is there. */
export function assertStacks(recording, patterns) {
  const whole = stacks(recording).filter((stack) => stack.endsWith("Work.three"));
  const expected = patterns.map((pattern) => new RegExp(`${pattern} Work.run Work.inlined Work.three$`));
  assert.deepEqual(
    whole.filter((stack) => !expected.some((pattern) => pattern.test(stack))),
    [],
  );
  assert.deepEqual(
    expected.filter((pattern) => !whole.some((stack) => pattern.test(stack))),
    [],
  );
}
