// info, top and tree against the answers that memtrace's own reader gave for each trace.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { corpus, fixture, holdfastJson } from "../support/command.mjs";

const INFO_KEYS = [
  "sample_rate",
  "word_size",
  "alloc_events",
  "promote_events",
  "collect_events",
  "total_samples",
  "duration_us",
  "peak_live_samples",
  "peak_time_us",
  "live_samples_at_end",
  "samples_minor",
  "samples_major",
  "samples_external",
];

// A repaired trace is right for nearly all samples, not for all; the reader's own tests measure that.
function tracesIn(folder) {
  return readdirSync(folder)
    .filter((name) => /\.ctf(\.zst)?$/.test(name) && !name.includes("column-overflow"))
    .map((name) => ({
      name,
      path: join(folder, name),
      answers: join(folder, name.replace(/\.ctf.*/, ".expected.json")),
    }))
    .filter(({ answers }) => existsSync(answers));
}

const samplesByName = (rows) => Object.fromEntries(rows.map((row) => [row.name, row.samples]));

for (const { name, path, answers } of tracesIn(corpus ? join(corpus, "memtrace") : fixture("memtrace"))) {
  const expected = JSON.parse(readFileSync(answers, "utf8"));
  const top = (...flags) => holdfastJson(["top", path, "--limit", "all", ...flags]);

  test(`${name}: info`, () => {
    const info = holdfastJson(["info", path]);
    assert.equal(info.format, "memtrace");
    assert.deepEqual([info.marks, info.snapshots], [[], []]);
    for (const key of INFO_KEYS) assert.equal(info.allocations[key], expected[key], key);
  });

  test(`${name}: top of all, at the peak, at the end and half way`, () => {
    const all = top();
    assert.deepEqual(
      all.rows.map((row) => [row.name, row.samples]),
      Object.entries(expected.self_all),
    );
    assert.equal(all.total_bytes, Math.round((expected.total_samples * expected.word_size) / 8 / expected.sample_rate));
    assert.deepEqual(samplesByName(top("--at", "peak").rows), expected.self_live_at_peak);
    assert.deepEqual(samplesByName(top("--at", "end").rows), expected.self_live_at_end);
    assert.equal(top("--at", `${Math.floor(expected.duration_us / 2)}us`).total_samples, expected.live_samples_at_50);
  });

  test(`${name}: the first level of the callers' tree is the flat table`, () => {
    const { nodes } = holdfastJson(["tree", path, "--callers", "--depth", "1", "--limit", "all", "--at", "peak"]);
    const [root, ...children] = nodes;
    const unnamed = root.self_samples ? [{ name: "<none>", samples: root.self_samples }] : [];
    assert.deepEqual(samplesByName([...children, ...unnamed]), expected.self_live_at_peak);
  });
}
