// What the tests of `holdfast run --native` share.
import assert from "node:assert/strict";
import { join } from "node:path";
import { holdfast, holdfastJson } from "./command.mjs";
import { compile, root, temporaryDirectory } from "./ocaml.mjs";

export const NATIVE = ["--heap", "native"];

/** Of leak.ml, by `holdfast run --native --rate 1e-5 --snapshot none` on OCaml 4.13. */
export const nativeRecording = join(root, "tests/fuzz/seeds/holdfast/native.holdfast");

export const nativeSource = (name) => `tests/record/native/${name}`;

export const compileNative = (compiler, names, options = {}) =>
  compile(compiler, { sources: names.map(nativeSource), ...options });

export function recordNative(command, { flags = [], ...options } = {}) {
  const recording = join(temporaryDirectory(), "native.holdfast");
  const result = holdfast(
    ["run", "-q", "--native", "--seed", "1", "-o", recording, ...flags, "--", ...command],
    options,
  );
  assert.equal(result.status, 0, `${result.signal ?? ""} ${result.stderr}`);
  return { recording, ...result };
}

export const nativeBytes = (recording, ...flags) => holdfastJson(["total", recording, ...NATIVE, ...flags]).total_bytes;

/** Six standard deviations at the default rate: a sound sampler fails once in 500 million checks. */
export function assertEstimate(estimate, bytes, bytesPerSample = 80_000) {
  assert.ok(Math.abs(estimate - bytes) <= 6 * Math.sqrt(bytes * bytesPerSample), `${estimate} estimates ${bytes}`);
}
