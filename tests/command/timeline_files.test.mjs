// Mirage traces, Runtime_events rings and eio-trace's files, against what their own tools count.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { assertRefused, corpus, fixture, holdfast, holdfastJson, holdfastText } from "../support/command.mjs";

const inCorpus = (folder, ending) =>
  corpus
    ? readdirSync(join(corpus, "timeline", folder))
        .filter((name) => name.endsWith(ending))
        .map((name) => join(corpus, "timeline", folder, name))
    : [];

function expectedOf(path) {
  const lines = readFileSync(path.replace(/\.(ctf|fxt|events\.zst)$/, ".expected.tsv"), "utf8")
    .trim()
    .split("\n");
  return new Map(lines.map((line) => line.split("\t")).map(([key, value]) => [key, Number(value)]));
}

/** Every phase is counted as often as it both began and ended. */
function assertPhases(path, expected, begin, end) {
  const counts = new Map(holdfastJson(["gc", path]).phases.map((phase) => [phase.name, phase.count]));
  const names = [...expected.keys()].filter((key) => key.startsWith(begin)).map((key) => key.slice(begin.length));
  for (const name of names.filter((candidate) => candidate !== "domain_condition_wait")) {
    assert.equal(counts.get(name) ?? 0, Math.min(expected.get(begin + name), expected.get(end + name) ?? 0), name);
  }
}

for (const path of [fixture("timeline/lwt-probe.ctf"), ...inCorpus("mirage", "net.ctf")]) {
  test(`the Mirage trace ${basename(path)}, also as a wrapped ring`, () => {
    const expected = expectedOf(path);
    const bytes = readFileSync(path);
    const firstPacket = bytes.readUInt32LE(20) / 8;
    for (const input of [bytes, Buffer.concat([bytes.subarray(firstPacket), bytes.subarray(0, firstPacket)])]) {
      const { format, timeline, warnings } = holdfastJson(["info", "-"], { input });
      assert.deepEqual([format, warnings], ["mirage", []]);
      assert.deepEqual(
        [timeline.events, timeline.tasks, timeline.failed, timeline.unresolved, timeline.duration_ns / 1e9],
        ["events", "threads", "threads.failed", "threads.unresolved", "duration_s"].map((key) => expected.get(key)),
      );
      assert.equal(holdfastJson(["gc", "-"], { input }).gc_ns / 1e9, expected.get("gc_total_s"));
    }
  });
}

for (const path of inCorpus("eio", ".fxt")) {
  test(`eio-trace's ${basename(path)}`, () => {
    const expected = expectedOf(path);
    const { timeline, warnings } = holdfastJson(["info", path]);
    assert.deepEqual(warnings, []);
    assert.deepEqual(
      [timeline.events, timeline.tasks, timeline.lanes, timeline.duration_ns],
      ["events", "fibers", "rings", "event_span_ns"].map((key) => expected.get(key)),
    );
    assertPhases(path, expected, "event.gc.duration begin.", "event.gc.duration end.");
  });
}

const wrapped = fixture("timeline/wrapped.events.zst");
const eioCore = fixture("timeline/eio-core.events.zst");

for (const path of [wrapped, eioCore, ...inCorpus("runtime-events", "domains.events.zst")]) {
  test(`the rings of ${basename(path)}`, () => {
    const expected = expectedOf(path);
    const { timeline } = holdfastJson(["info", path]);
    // OCaml's own consumer does not deliver Eio's 64 events with a custom payload.
    assert.equal(timeline.events, expected.get("events") + (path === eioCore ? 64 : 0));
    assert.equal(timeline.duration_ns, expected.get("last_ns") - expected.get("first_ns"));
    assertPhases(path, expected, "begin.", "end.");
    const gc = holdfastJson(["gc", path]);
    assert.equal(gc.allocated_bytes, expected.get("counter.minor_allocated.sum"));
    assert.equal(gc.promoted_bytes, expected.get("counter.minor_promoted.sum"));
    assert.equal(gc.gaps, path === wrapped ? 4 : 0);
    assert.equal(gc.warnings.length > 0, path === wrapped);
  });
}

test("Eio's fibers and errors are found in a ring", () => {
  const { timeline } = holdfastJson(["info", eioCore]);
  assert.deepEqual([timeline.tasks, timeline.failed, timeline.unresolved], [12, 4, 0]);
});

/** A file of one ring. Each event is [time, whether it begins, phase]. */
function ringOf(events) {
  const words = [1n, 1n, 80n, 8192n, 1024n, 64n, 144n, 8336n, 0n, BigInt(events.length * 2), ...Array(8).fill(0n)];
  for (const [time, begins, phase] of events) {
    words.push((2n << 54n) | (BigInt(begins ? 2 : 3) << 49n) | (BigInt(phase) << 36n), BigInt(time));
  }
  return Buffer.concat([Buffer.from(BigUint64Array.from(words).buffer)], 8336 + 8192 * 128);
}

test("phases are named by the version that wrote them, and pauses have exact percentiles", () => {
  for (const [leader, set, promote] of [
    [32, 35, 36],
    [35, 39, 40],
  ]) {
    const events = Array.from({ length: 100 }, (_, index) => {
      const [start, end] = [1000 * index, 1000 * index + index + 1];
      return [
        [start, true, leader],
        [start, true, set],
        [start, true, promote],
        [end, false, promote],
        [end, false, set],
        [end, false, leader],
      ];
    });
    const gc = holdfastJson(["gc", "-"], { input: ringOf(events.slice(0, 80).flat()) });
    assert.deepEqual(gc.warnings, []);
    assert.deepEqual(gc.phases.map((phase) => phase.name).sort(), [
      "minor_remembered_set",
      "minor_remembered_set_promote",
      "stw_leader",
    ]);
    assert.deepEqual([gc.pauses, gc.gc_ns, gc.longest_ns, gc.elapsed_ns], [80, (80 * 81) / 2, 80, 79_080]);
    assert.deepEqual([gc.pause_ns.p25, gc.pause_ns.p50, gc.pause_ns.p90, gc.pause_ns.p99], [20, 40, 72, 80]);
  }
});

test("gc says where events were lost, and what to do without any", () => {
  assert.match(holdfastText(["gc", wrapped]), /some events were lost[\s\S]*lost events/);
  assertRefused(["gc", fixture("memtrace/rate1-5.3.ctf")], 1, /no GC events; record them with holdfast run --timeline/);
});

test("a cut file gives what came before the cut, and a warning", () => {
  const files = [
    readFileSync(fixture("timeline/lwt-probe.ctf")),
    execFileSync("zstd", ["-dc", eioCore], { maxBuffer: 1 << 24 }),
    ...inCorpus("eio", "both-posix.fxt").map((path) => readFileSync(path)),
  ];
  for (const bytes of files) {
    const whole = holdfastJson(["info", "-"], { input: bytes }).timeline.events;
    const { timeline, warnings } = holdfastJson(["info", "-"], { input: bytes.subarray(0, 1003) });
    assert.ok(timeline.events > 0 && timeline.events < whole);
    assert.match(warnings.join(), /byte \d+/);
    assert.equal(holdfast(["info", "-"], { input: bytes.subarray(0, 5) }).status, 1);
  }
});
