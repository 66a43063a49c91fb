// Timelines exported as CTF and as Chrome's JSON.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { assertRefused, corpus, fixture, holdfastJson, holdfastText } from "../support/command.mjs";
import { ctfEvents, exportCtf } from "../support/ctf.mjs";
import { temporaryDirectory } from "../support/files.mjs";

const probe = fixture("timeline/lwt-probe.ctf");
const others = corpus
  ? ["mirage/net.ctf", "eio/multicore-posix.fxt"].map((name) => join(corpus, "timeline", name))
  : [];
const inputs = [probe, fixture("timeline/wrapped.events.zst"), fixture("timeline/eio-core.events.zst"), ...others];

const chrome = (input) => JSON.parse(holdfastText(["export", input, "--to", "chrome", "-o", "-"])).traceEvents;
const nanoseconds = (microseconds) => Math.round(microseconds * 1000);
const extent = (slice) => [nanoseconds(slice.ts), nanoseconds(slice.ts) + nanoseconds(slice.dur)];

/** Perfetto and Tracy drop or misdraw slices of one thread that overlap without nesting. */
function assertNested(slices) {
  const open = [];
  for (const [start, end] of slices.map(extent).sort((a, b) => a[0] - b[0] || b[1] - a[1])) {
    while (open.length && open.at(-1) <= start && open.at(-1) < end) open.pop();
    assert.ok(open.length === 0 || end <= open.at(-1), `${start}..${end} crosses ${open.at(-1)}`);
    open.push(end);
  }
}

for (const input of inputs) {
  const { timeline } = holdfastJson(["info", input]);

  test(`babeltrace2 counts the events of ${basename(input)}`, () => {
    const events = ctfEvents(exportCtf(input));
    assert.equal(events.length, timeline.events);
    assert.equal(Math.round((events.at(-1).seconds - events[0].seconds) * 1e9), timeline.duration_ns);
  });

  test(`Chrome's JSON of ${basename(input)} has its tasks, pauses and arrows`, () => {
    const events = chrome(input);
    const slices = events.filter((event) => event.ph === "X");
    assert.equal(slices.filter((slice) => slice.cat === "task").length, timeline.tasks);
    assert.equal(slices.filter((slice) => slice.args?.failure !== undefined).length, timeline.failed);
    for (const phase of holdfastJson(["gc", input]).phases) {
      assert.ok(slices.filter((slice) => slice.cat === "gc" && slice.name === phase.name).length >= phase.count);
    }

    const threads = new Map(slices.map((slice) => [slice.tid, []]));
    for (const slice of slices) threads.get(slice.tid).push(slice);
    threads.forEach(assertNested);
    const starts = new Map(events.filter((event) => event.ph === "s").map((event) => [event.id, event]));
    for (const finish of events.filter((event) => event.ph === "f")) {
      const start = starts.get(finish.id);
      assert.ok(start.ts <= finish.ts);
      for (const end of [start, finish]) {
        const time = nanoseconds(end.ts);
        assert.ok(
          threads
            .get(end.tid)
            .map(extent)
            .some(([from, to]) => from <= time && time < to),
        );
      }
    }
  });
}

test("the exports of a Mirage trace keep its kinds, failures and reads", () => {
  const events = ctfEvents(exportCtf(probe));
  const count = (kind) => events.filter((event) => event.kind === kind).length;
  assert.deepEqual(["create", "resolve", "fail", "merge", "read", "wait"].map(count), [21, 14, 2, 4, 12, 17]);
  assert.ok(chrome(probe).some((event) => event.args?.failure === 'Failure("boom")'));
  assert.equal(chrome(probe).filter((event) => event.ph === "f" && event.name === "becomes").length, 4);
});

test("a CTF export replaces only an earlier one, and a failed one leaves nothing", () => {
  const earlier = exportCtf(probe);
  holdfastText(["export", inputs[1], "--to", "ctf", "-o", earlier]);
  assert.equal(ctfEvents(earlier).length, 1800);

  const directory = temporaryDirectory();
  writeFileSync(join(directory, "metadata"), "/* CTF 1.8 */ someone else's");
  assertRefused(["export", probe, "--to", "ctf", "-o", directory], 2, /name a new or empty one/);
  assert.deepEqual(readdirSync(directory), ["metadata"]);
  assert.match(readFileSync(join(directory, "metadata"), "utf8"), /someone else's/);

  for (const format of ["ctf", "chrome"]) {
    const output = join(directory, "new");
    assertRefused(["export", fixture("memtrace/rate1-5.3.ctf"), "--to", format, "-o", output], 1, /it has no timeline/);
    assert.ok(!existsSync(output));
  }
});
