import assert from "node:assert/strict";
import { test } from "node:test";
import { assertRefused, fixture, holdfastJson, holdfastText, spelt } from "../support/command.mjs";

const domains = fixture("memtrace", "domains-v3-5.3.ctf.zst");
const external = fixture("memtrace", "external-custom-4.14.ctf");
const everyWord = fixture("memtrace", "rate1-5.3.ctf");

const sum = (values) => values.reduce((total, value) => total + value, 0);
const samplesOf = (trace, ...flags) => holdfastJson(["top", trace, ...flags]).total_samples;

test("the printed rows and the rest sum to 100%, whatever the key and the limit", () => {
  for (const [by, limit] of [
    ["function", "5"],
    ["line", "all"],
    ["module", "1"],
    ["file", "0"],
  ]) {
    const text = holdfastText(["top", domains, "--by", by, "--limit", limit]);
    const tenths = [...text.matchAll(/ (\d+)\.(\d)%/g)].map(([, whole, tenth]) => Number(whole + tenth));
    assert.equal(tenths.pop(), 1000);
    assert.equal(sum(tenths), 1000, text);

    const { rows, rest, total_samples } = holdfastJson(["top", domains, "--by", by, "--limit", limit]);
    assert.equal(tenths.length, rows.length + Math.min(rest.count, 1));
    assert.equal(sum([...rows, rest].map((row) => row.samples)), total_samples);
  }
});

test("sampled figures carry their error, and those of every word are exact", () => {
  const [row] = holdfastJson(["top", domains]).rows;
  assert.equal(row.bytes, row.samples * 8000);
  assert.equal(row.error_bytes, Math.round(1.96 * 8000 * Math.sqrt(row.samples * 0.999)));
  assert.match(holdfastText(["top", domains]), /^Allocated: [\d.]+ MB ±[\d.]+ MB, from [\d,]+ samples/);

  assert.equal(holdfastJson(["top", everyWord]).exact, true);
  assert.match(holdfastText(["top", everyWord]), /^Allocated: .*, exact\.\n[^±]*$/);
});

test("a row in the standard library names the caller that --hide would charge", () => {
  const row = holdfastJson(["top", domains]).rows.find(({ name }) => name.startsWith("Stdlib"));
  const [caller] = row.callers;
  assert.doesNotMatch(caller.name, /^Stdlib/);
  assert.ok(
    holdfastText(["top", domains])
      .split("\n")
      .some((line) => line.includes(` ${spelt(row.name)} `) && line.includes(spelt(caller.name))),
  );

  const samplesOfCaller = (...flags) =>
    holdfastJson(["top", domains, "--limit", "all", ...flags]).rows.find(({ name }) => name === caller.name)?.samples ??
    0;
  assert.ok(samplesOfCaller("--hide", "^(Stdlib|Camlinternal)") >= samplesOfCaller() + caller.samples);
});

test("complementary filters partition the samples", () => {
  const partitions = [
    [
      ["--focus", "Stdlib"],
      ["--ignore", "Stdlib"],
    ],
    [
      ["--size", "..100"],
      ["--size", "101.."],
    ],
    [
      ["--lifetime", "..1ms"],
      ["--lifetime", "1001us.."],
    ],
    [
      ["--allocated", "..peak"],
      ["--allocated", "peak.."],
    ],
    [
      ["--collected", "..peak"],
      ["--collected", "peak.."],
      ["--collected", "never"],
    ],
    [
      ["--heap", "minor"],
      ["--heap", "major,external"],
    ],
  ];
  const total = samplesOf(external);
  for (const parts of partitions) {
    const samples = parts.map((flags) => samplesOf(external, ...flags));
    assert.equal(sum(samples), total, parts.join(" | "));
    assert.ok(Math.max(...samples) < total, parts.join(" | "));
  }
});

test("recursion counts once in the inclusive figures", () => {
  const deep = fixture("memtrace", "deep-recursion-4.14.ctf");
  const { rows } = holdfastJson(["top", deep, "--sort", "inclusive", "--limit", "4"]);
  for (const { name, inclusive_samples } of rows) {
    assert.equal(inclusive_samples, samplesOf(deep, "--focus", `^\\Q${name}\\E$`), name);
  }
});

test("--search moves the other rows to the rest", () => {
  const { rows, rest, total_samples } = holdfastJson(["top", domains, "--search", "Stdlib", "--limit", "all"]);
  assert.ok(rows.length > 0 && rows.every(({ name }) => name.includes("Stdlib")) && rest.count > 0);
  assert.equal(total_samples, samplesOf(domains));
});

test("an empty selection says so", () => {
  assert.equal(holdfastText(["top", external, "--focus", "Nowhere"]), "Allocated, filtered: no samples.\n");
});

test("wrong filters are refused with the way out", () => {
  const refusals = [
    [["--at", "peek"], 1, /no mark named "peek".*did you mean "peak"/],
    [["--at", "1.5"], 2, /needs a unit/],
    [["--allocated", "2s"], 2, /--allocated takes a range/],
    [["--allocated", "2s..1s"], 2, /ends before it starts/],
    [["--size", "big.."], 2, /--size: cannot read/],
    [["--heap", "minor,mayor"], 2, /did you mean "major"/],
    [["--by", "lines"], 2, /did you mean "line"/],
    [["--focus", "("], 2, /--focus/],
    [["--process", "1"], 1, /no process "1".*it has: \d+/],
    [["--cpu"], 1, /has no CPU samples/],
    [["--cpu", "--at", "peak"], 2, /--at is for allocations/],
    [["--during", "..1s"], 2, /--during needs --cpu/],
  ];
  for (const [flags, status, message] of refusals) {
    assertRefused(["top", external, ...flags], status, message);
  }
});
