import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertRefused, fixture, holdfastJson, holdfastText } from "../support/command.mjs";
import { temporaryDirectory } from "../support/files.mjs";

const trace = fixture("memtrace", "external-custom-4.14.ctf");
const everyWord = fixture("memtrace", "rate1-5.3.ctf");
const expected = JSON.parse(readFileSync(fixture("memtrace", "external-custom-4.14.expected.json"), "utf8"));

const column = (rows, key) => Object.fromEntries(rows.filter((row) => row[key]).map((row) => [row.name, row[key]]));

function folded(name, lines) {
  const path = join(temporaryDirectory(), name);
  writeFileSync(path, `${lines.join("\n")}\n`);
  return path;
}

test("two moments of a trace give the reference tables, most grown first", () => {
  const { rows, delta_bytes } = holdfastJson(["diff", trace, "--from", "peak", "--limit", "all"]);
  assert.deepEqual(column(rows, "old_samples"), expected.self_live_at_peak);
  assert.deepEqual(column(rows, "new_samples"), expected.self_live_at_end);
  assert.equal(delta_bytes, (expected.live_samples_at_end - expected.peak_live_samples) * 80_000);
  assert.ok(rows.every((row, index) => index === 0 || row.delta_bytes <= rows[index - 1].delta_bytes));
});

test("a moment against itself has neither growth nor error", () => {
  const diff = holdfastJson(["diff", trace, "--from", "peak", "--to", "peak"]);
  assert.deepEqual([diff.old_samples, diff.delta_bytes, diff.error_bytes], [expected.peak_live_samples, 0, 0]);
});

test("files of different rates are compared in bytes", () => {
  const bytesAtPeak = (path) => holdfastJson(["top", path, "--at", "peak"]).total_bytes;
  const { rows, rest, delta_bytes } = holdfastJson(["diff", everyWord, trace, "--at", "peak", "--limit", "2"]);
  assert.equal(delta_bytes, bytesAtPeak(trace) - bytesAtPeak(everyWord));
  assert.equal(rows[0].delta_bytes + rows[1].delta_bytes + rest.delta_bytes, delta_bytes);
});

test("growth within the sampling error is marked", () => {
  const before = folded("before.folded", ["main;steady 1000", "main;slower 1000", "main;gone 300"]);
  const after = folded("after.folded", ["main;steady 1040", "main;slower 1500", "main;added 200"]);
  const { rows } = holdfastJson(["diff", before, after, "--cpu"]);
  assert.deepEqual(
    rows.map((row) => [row.name, row.delta_samples, row.within_error]),
    [
      ["slower", 500, false],
      ["added", 200, false],
      ["steady", 40, true],
      ["gone", -300, false],
    ],
  );

  const text = holdfastText(["diff", before, after, "--cpu"]);
  assert.match(text, /~ \+40 +±89 +1,000 +1,040 +steady/);
  assert.match(text, /^ +\+500 +±98 +1,000 +1,500 +slower/m);
});

test("comparing lines across files warns that they may have moved", () => {
  assert.match(holdfastJson(["diff", trace, trace, "--by", "line"]).warnings.join(), /matched by number/);
});

test("arguments that make no comparison are refused", () => {
  assertRefused(["diff", trace], 2, /no series of snapshots; give a second file, or --from/);
  assertRefused(["diff", trace, "--to", "end"], 2, /--to needs --from/);
  assertRefused(["diff", trace, "--at", "peak"], 2, /--at is one moment of two files/);
  assertRefused(["diff", trace, trace, "--series"], 2, /one file/);
  assertRefused(["diff", trace, trace, "--by", "root"], 1, /has no snapshot/);
  assertRefused(["diff", trace, trace, "--by", "root", "--heap", "minor"], 2, /--heap is for samples/);
  assertRefused(["diff", trace, "absent.ctf"], 1, /absent\.ctf/);
});
