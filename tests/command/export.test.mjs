// Every export of samples and snapshots, and dump. tests/export loads the exports in the tools that they are for.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { assertRefused, fixture, holdfastJson, holdfastText } from "../support/command.mjs";
import { CENSUS, exported, SHOP, sumsByName, TRACE, topBy, WITH_CPU } from "../support/exports.mjs";
import { temporaryDirectory } from "../support/files.mjs";

const expected = JSON.parse(readFileSync(fixture("memtrace", "rate1-5.3.expected.json")));
const read = (...args) => readFileSync(exported(...args));
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

test("each format has the input's total", () => {
  const bytes = 8 * expected.peak_live_samples;
  const peak = ["--at", "peak"];
  assert.equal(JSON.parse(read([TRACE, TRACE], "speedscope", peak)).profiles[0].endValue, 2 * bytes);
  assert.equal(sum(JSON.parse(read(TRACE, "firefox", peak)).threads[0].samples.weight), bytes);
  const rows = [...`${read(TRACE, "csv", [...peak, "--stacks"])}`.matchAll(/,m..or,\d+,\d+,(\d+),/g)];
  assert.equal(sum(rows.map((row) => Number(row[1]))), bytes);
  assert.deepEqual(
    topBy("samples", exported(WITH_CPU, "folded", ["--cpu"]), ["--cpu"]),
    topBy("samples", WITH_CPU, ["--cpu"]),
  );

  const { nodes, snapshot } = JSON.parse(read(SHOP, "heapsnapshot"));
  const heap = holdfastJson(["heap", SHOP]);
  assert.equal(nodes.length, 7 * snapshot.node_count);
  assert.equal(sum(nodes.filter((_, index) => index % 7 === 3)), heap.total_bytes + heap.total_outside_bytes);
  assert.ok(gunzipSync(read(SHOP, "pprof", ["--retained", "--focus", "order"])).includes("Shop[0] (global)"));

  const directory = exported(SHOP, "pprof", ["--every", "1h", "--label", "zone=north"]);
  assert.deepEqual(readdirSync(directory), ["heap-20261225T070320.843532400Z.pb.gz"]);
  assert.ok(gunzipSync(readFileSync(join(directory, readdirSync(directory)[0]))).includes("north"));
});

test("dump has the events that memtrace's reader finds, and a memtrace export has the same", () => {
  const { events } = holdfastJson(["dump", TRACE]);
  const of = (kind) => events.filter((event) => event.event === kind);
  assert.deepEqual(
    ["alloc", "promote", "collect"].map((kind) => of(kind).length),
    [expected.alloc_events, expected.promote_events, expected.collect_events],
  );
  const collected = new Set(of("collect").map((event) => event.id));
  const innermost = (event) => event.stack.findLast((frame) => frame.function)?.function ?? "<none>";
  const live = of("alloc").filter((event) => !collected.has(event.id));
  assert.deepEqual(sumsByName(live.map((event) => [innermost(event), event.samples])), expected.self_live_at_end);

  const flags = ["--lifetime", "1ms..", "--hide", "Stdlib__Set"];
  const text = holdfastText(["dump", TRACE, ...flags]);
  assert.match(
    text,
    /^ +\d+ alloc {3}id=0 pid=\d+ domain=0 heap=m..or words=\d+ samples=\d+ : .*@.*\.ml:\d+:\d+-\d+$/m,
  );
  assert.doesNotMatch(text, /Stdlib__Set/);
  assert.ok(holdfastText(["dump", exported(TRACE, "memtrace", flags)]) === text);
});

// Each count is within six standard deviations: one false failure in 500 million.
test("a subsampled trace estimates the same bytes, and a stripped one names nothing", () => {
  const path = exported(TRACE, "memtrace", ["--subsample", "10", "--strip-names"]);
  const { allocations } = holdfastJson(["info", path]);
  assert.equal(allocations.sample_rate, 0.1);
  for (const key of ["total_samples", "live_samples_at_end"]) {
    assert.ok(Math.abs(allocations[key] - expected[key] / 10) < 6 * Math.sqrt(expected[key] / 10), key);
  }
  assert.deepEqual(readFileSync(path, "latin1").match(/[a-z_.]{7,}/gi), ["anonymous", "anonymous"]);
});

test("what cannot be exported is refused, and the earlier output stays", () => {
  const directory = temporaryDirectory();
  const output = join(directory, "earlier");
  writeFileSync(output, "earlier");
  for (const [args, status, message] of [
    [[SHOP, "--to", "heapsnapshot", "--focus", "x"], 2, /--to heapsnapshot does not take --focus/],
    [[SHOP, SHOP, "--to", "memtrace"], 2, /takes one file/],
    [[SHOP, output, "--to", "csv"], 2, /would replace the input/],
    [[SHOP, "--to", "pprof", "--label", "a b=c"], 2, /--label takes KEY=VALUE/],
    [[SHOP, "--to", "pprof", "--every", "1s"], 2, /must name a directory/],
    [[CENSUS, "--to", "memtrace"], 1, /has censuses of the heap/],
    [[SHOP, CENSUS, "--to", "csv"], 2, /censuses and sampled allocations/],
  ]) {
    assertRefused(["export", ...args, "-o", output], status, message);
  }
  assert.deepEqual([readdirSync(directory), readFileSync(output, "utf8")], [["earlier"], "earlier"]);

  writeFileSync(output, readFileSync(TRACE));
  assertRefused(["export", SHOP, "--to", "pprof", "-o", output], 2, /would replace a recording/);
});
