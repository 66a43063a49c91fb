// Inputs are recognised by content: compressed, piped, cut, or not profiles at all.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { assertRefused, fixture, holdfastJson } from "../support/command.mjs";
import { temporaryDirectory } from "../support/files.mjs";

const trace = readFileSync(fixture("memtrace/rate1-5.3.ctf"));
const expected = JSON.parse(readFileSync(fixture("memtrace/rate1-5.3.expected.json"), "utf8"));
const zstd = (input, ...flags) => execFileSync("zstd", ["-c", ...flags], { input });
const halves = [trace.subarray(0, 100_000), trace.subarray(100_000)];

function saved(bytes, name = "input") {
  const path = join(temporaryDirectory(), name);
  writeFileSync(path, bytes);
  return path;
}

const packings = {
  plain: trace,
  gzip: gzipSync(trace),
  zstd: zstd(trace),
  "gzip in two members": Buffer.concat(halves.map((half) => gzipSync(half))),
  "zstd in two frames": Buffer.concat(halves.map((half) => zstd(half))),
};

for (const [name, bytes] of Object.entries(packings)) {
  test(`${name} reads the same from a file and from a pipe`, () => {
    for (const answer of [holdfastJson(["top", saved(bytes)]), holdfastJson(["top", "-"], { input: bytes })]) {
      assert.equal(answer.total_samples, expected.total_samples);
      assert.deepEqual(answer.warnings, []);
    }
  });
}

for (const name of ["gzip", "zstd"]) {
  test(`cut ${name} gives what it has, and a warning`, () => {
    const answer = holdfastJson(["top", saved(packings[name].subarray(0, -2000))]);
    assert.ok(answer.total_samples > 0 && answer.total_samples < expected.total_samples);
    assert.match(answer.warnings[0], /input: unpacking stopped at byte \d+ \(it is cut short\)/);
  });
}

test("what is not a profile is refused by name", () => {
  assertRefused(["info", join(temporaryDirectory(), "absent.ctf")], 1, /absent\.ctf: cannot open/);
  assertRefused(["info", temporaryDirectory()], 1, /directory/);
  assertRefused(["info", saved("")], 1, /input: the file is empty/);
  assertRefused(
    ["info", saved("Dear reader,\nthis is chapter 1\nof a letter.\n")],
    1,
    /input: not a format .* memtrace/,
  );
  assertRefused(["info", saved("PERFILE2\0\0\0\0")], 1, /input: .*perf script/);
  assertRefused(["info", saved(packings.gzip.subarray(0, 12))], 1, /input: cannot unpack/);
  assertRefused(["info", "-"], 1, /standard input: not a format/, { input: Buffer.alloc(1 << 20) });
});

test("a stream that expands without end is refused", () => {
  const zeros = zstd(Buffer.alloc(16 << 20));
  const bomb = Buffer.concat([zstd(trace.subarray(0, 4096)), ...Array(4096).fill(zeros)]);
  assertRefused(["info", saved(bomb)], 1, /input: it unpacks to over 500 times its size/);
});
