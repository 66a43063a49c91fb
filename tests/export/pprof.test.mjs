// pprof exports, as Go's pprof reads them.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fixture, holdfastJson } from "../support/command.mjs";
import { CENSUS, COMPILER, exported, heapBy, SHOP, sumsByName, TRACE, topBy, WITH_CPU } from "../support/exports.mjs";
import { renamedTrace } from "../support/renamed_trace.mjs";
import { pprof, pprofTop } from "./consumers.mjs";

const bytesOf = (samples) => sumsByName(Object.entries(samples).map(([name, count]) => [name, 8 * count]));
const total = (sums) => Object.values(sums).reduce((sum, value) => sum + value, 0);

test("the four heap sample types have the figures that memtrace's reader gives", () => {
  const expected = JSON.parse(readFileSync(fixture("memtrace", "rate1-5.3.expected.json")));
  const path = exported(TRACE, "pprof");
  assert.match(
    pprof("-raw", path),
    /^alloc_objects\/count alloc_space\/bytes\[dflt\] inuse_objects\/count inuse_space\/bytes$/m,
  );
  assert.deepEqual(pprofTop(path, "alloc_space").flat, bytesOf(expected.self_all));
  assert.deepEqual(pprofTop(path, "inuse_space").flat, bytesOf(expected.self_live_at_end));
  assert.equal(total(pprofTop(path, "alloc_objects").flat), expected.alloc_events);
  assert.equal(total(pprofTop(path, "inuse_objects").flat), expected.alloc_events - expected.collect_events);

  const atPeak = exported(TRACE, "pprof", ["--at", "peak"]);
  assert.match(pprof("-raw", atPeak), /inuse_space\/bytes\[dflt\]/);
  assert.deepEqual(pprofTop(atPeak, "inuse_space").flat, bytesOf(expected.self_live_at_peak));
  assert.deepEqual(pprofTop(atPeak, "alloc_space").flat, topBy("bytes", TRACE, ["--allocated", "..peak"]));
});

test("a compiler's stacks, inlined frames and lines survive", () => {
  const path = exported(COMPILER, "pprof");
  const { flat, cumulative } = pprofTop(path, "alloc_space");
  assert.deepEqual(flat, topBy("bytes", COMPILER));
  for (const [name, bytes] of Object.entries(topBy("inclusive_bytes", COMPILER, ["--inclusive"]))) {
    assert.equal(cumulative[name], bytes, name);
  }
  const lines = Object.entries(pprofTop(path, "alloc_space", "-lines").flat);
  const byLine = sumsByName(lines.map(([name, bytes]) => [name.split(" ").at(-1), bytes]));
  assert.deepEqual(byLine, topBy("bytes", COMPILER, ["--by", "line"]));
});

test("filters choose what top counts", () => {
  for (const flags of [
    ["--focus", "Format", "--ignore", "Buffer"],
    ["--hide", "Stdlib|Camlinternal", "--size", "32.."],
    ["--hide", "."],
    ["--heap", "promoted", "--allocated", "2ms..", "--lifetime", "1ms.."],
  ]) {
    assert.deepEqual(pprofTop(exported(TRACE, "pprof", flags), "alloc_space").flat, topBy("bytes", TRACE, flags));
  }
});

test("CPU samples have their count, their time, their date and their labels", () => {
  const path = exported(WITH_CPU, "pprof", ["--cpu", "--label", "service_name=shop", "--label", "zone=a=b"]);
  const samples = topBy("samples", WITH_CPU, ["--cpu"]);
  assert.deepEqual(pprofTop(path, "samples").flat, samples);
  assert.equal(total(pprofTop(path, "cpu").flat), 1e6 * total(samples));
  assert.deepEqual(pprofTop(path, "samples", "-tagfocus=service_name=^shop$").flat, samples);
  const raw = pprof("-raw", path);
  assert.match(raw, /^PeriodType: cpu nanoseconds\nPeriod: 1000000\nTime: 2026-12-25 08:05:00\./);
  assert.match(raw, /service_name:\[shop\] zone:\[a=b\]/);
});

test("a census is live bytes alone", () => {
  const path = exported(CENSUS, "pprof");
  assert.match(pprof("-raw", path), /^inuse_space\/bytes\[dflt\]$/m);
  assert.deepEqual(pprofTop(path, "inuse_space").flat, topBy("bytes", CENSUS));
});

test("a holder's cumulative figures are its row in heap, whatever the filter", () => {
  for (const flags of [[], ["--at", "day#2"], ["--focus", "describe"], ["--ignore", "place_order"]]) {
    const path = exported(SHOP, "pprof", ["--retained", ...flags]);
    const types = { bytes: "retained_space", blocks: "retained_objects", outside_bytes: "outside_space" };
    for (const [key, type] of Object.entries(types)) {
      const holders = Object.entries(pprofTop(path, type).cumulative).filter(([name]) => /\)$/.test(name));
      assert.deepEqual(sumsByName(holders), heapBy(key, SHOP, flags), `${key} ${flags}`);
    }
  }
  const byType = holdfastJson(["heap", SHOP, "--by", "type", "--limit", "all"]).rows;
  assert.deepEqual(
    pprofTop(exported(SHOP, "pprof", ["--retained"]), "retained_space").flat,
    sumsByName(byType.map((row) => [row.name, row.bytes])),
  );
});

test("many files, at different rates, are what pprof makes of their separate exports", () => {
  const inputs = [WITH_CPU, TRACE, SHOP, TRACE];
  const merged = exported(inputs, "pprof");
  const separate = inputs.map((input) => exported(input, "pprof"));
  for (const type of ["alloc_space", "inuse_space"]) assert.deepEqual(pprofTop(merged, type), pprofTop(separate, type));
  assert.deepEqual(
    pprofTop(exported([SHOP, SHOP], "pprof", ["--retained"]), "retained_space"),
    pprofTop(Array(2).fill(exported(SHOP, "pprof", ["--retained"])), "retained_space"),
  );
});

test("a name cannot put an escape sequence on pprof's terminal", () => {
  const path = exported(renamedTrace({ "Stdlib__Bytes.make": "\x1b[2J<a>::(b)\n12345" }), "pprof");
  assert.equal(
    pprofTop(path, "alloc_space").flat["\\x1b[2J<a>::(b)\\x0a12345"],
    topBy("bytes", TRACE)["Stdlib__Bytes.make"],
  );
});
