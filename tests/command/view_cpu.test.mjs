// The viewer's answers about CPU samples, beside the commands' and a naive count.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { holdfastJson, holdfastText } from "../support/command.mjs";
import { temporaryDirectory } from "../support/files.mjs";
import { exportedAnswers, flagsOf, startView } from "../support/view.mjs";

const PERIOD_US = 1000;
const THREADS = [11, 12, 13];

/** Three threads, each busier than the next, whose stacks wander, recur and pause. */
function makeSamples() {
  let seed = 7;
  function random(bound) {
    seed = (seed * 48271) % 2147483647;
    return seed % bound;
  }
  const stacks = THREADS.map(() => ["main"]);
  const made = [];
  for (let time = 0; time < 400 * PERIOD_US; time += PERIOD_US) {
    for (const [index, stack] of stacks.entries()) {
      if (time > 0 && random(8) < 1 + 2 * index) continue;
      for (let step = random(3); step > 0; step--) {
        if (random(2) && stack.length < 9) stack.push("abc"[random(3)]);
        else if (stack.length > 1) stack.pop();
      }
      made.push({ time, thread: THREADS[index], stack: [...stack] });
    }
  }
  return made;
}

const samples = makeSamples();
const directory = temporaryDirectory();
const [SCRIPT, FOLDED] = ["perf.txt", "stacks.folded"].map((name) => join(directory, name));
const perfRecord = ({ time, thread, stack }) =>
  `t${thread} 10/${thread} [000] ${(5 + time / 1e6).toFixed(6)}: ${PERIOD_US * 1000} cpu-clock:\n` +
  `${[...stack]
    .reverse()
    .map((name) => `\t55d0 ${name}+0x${time % 3} (/bin/t)\n`)
    .join("")}\n`;
writeFileSync(SCRIPT, samples.map(perfRecord).join(""));
writeFileSync(FOLDED, "main;a 30\nmain;b;c 10\n");

let view;
before(async () => {
  view = await startView([SCRIPT, FOLDED]);
});
after(() => view.stop());

function naiveBoxes(thread, { bridged_us }, hidden) {
  const own = samples.filter((sample) => sample.thread === thread);
  const boxes = [];
  let open = [];
  for (const [index, { time, stack }] of own.entries()) {
    const next = own[index + 1]?.time ?? Number.POSITIVE_INFINITY;
    const idles = next > time + 3 * PERIOD_US;
    const names = stack.filter((name) => name !== hidden).filter((name, depth, all) => name !== all[depth - 1]);
    for (const [depth, name] of names.entries()) {
      if (open[depth]?.name !== name) {
        open = [...open.slice(0, depth), { name, depth, from_us: time, samples: 0 }];
        boxes.push(open[depth]);
      }
      open[depth].samples++;
      open[depth].to_us = idles ? time + PERIOD_US : next;
    }
    open = idles && next - time - PERIOD_US > bridged_us ? [] : open.slice(0, names.length);
  }
  return boxes;
}

const named = ({ boxes, frames }) => boxes.map(({ frame, ...box }) => ({ name: frames[frame].name, ...box }));

test("top, flame and diff are the commands'", async () => {
  for (const filter of [{}, { during: "50ms..200ms", thread: 12 }]) {
    const flags = [SCRIPT, "--cpu", ...flagsOf(filter), "--limit", "50"];
    assert.deepEqual(await view.api("top", { cpu: 1, ...filter, limit: 50 }), holdfastJson(["top", ...flags]));
    const flame = await view.api("flame", { cpu: 1, ...filter, limit: 50 });
    assert.equal(flame.ns_per_sample, PERIOD_US * 1000);
    assert.deepEqual(
      flame.nodes.map(({ total }) => total),
      holdfastJson(["tree", ...flags]).nodes.map((node) => node.samples),
    );
  }
  assert.deepEqual(await view.api("diff", { cpu: 1, "new-file": 1 }), holdfastJson(["diff", SCRIPT, FOLDED, "--cpu"]));
});

test("two ranges are compared in time, and with a file without times in samples", async () => {
  const early = samples.filter(({ time }) => time <= 100_000).length;
  const sides = { cpu: 1, from: "..100ms", to: "100001us.." };
  const table = await view.api("diff", sides);
  assert.deepEqual([table.old_samples, table.new_samples], [early, samples.length - early]);
  const { nodes } = await view.api("diff/flame", sides);
  assert.deepEqual([nodes[0].old, nodes[0].new], [table.old_time_ns, table.new_time_ns]);

  const files = await view.api("diff/flame", { cpu: 1, "new-file": 1 });
  assert.deepEqual([files.ns_per_sample, files.nodes[0].old, files.nodes[0].new], [0, samples.length, 40]);
});

test("each thread's slices count its samples", async () => {
  for (const range of [{}, { from: "33500us", to: "90ms", points: 7 }, { from: "10ms", to: "10ms" }]) {
    const { edges_us, threads, rest } = await view.api("cpu/threads", { ...range, focus: "^b$", limit: 1 });
    const count = (wanted) =>
      edges_us.slice(1).map((end, slice) => {
        const inside = ({ time }) =>
          time >= edges_us[slice] && (time < end || (time === end && end === edges_us.at(-1)));
        return samples.filter(inside).filter(wanted).length;
      });
    assert.deepEqual([threads.length, threads[0].id, threads[0].name, rest.count], [1, 11, "t11", 2]);
    assert.deepEqual(
      threads[0].samples,
      count(({ thread }) => thread === 11),
    );
    assert.deepEqual(
      rest.samples,
      count(({ thread }) => thread !== 11),
    );
    assert.deepEqual(
      rest.filtered,
      count(({ thread, stack }) => thread !== 11 && stack.includes("b")),
    );
    assert.equal(threads[0].total_samples + rest.total_samples, samples.length);
  }
  assert.equal((await view.api("cpu/threads", { to: "20ms" })).edges_us.length, 6);
});

test("the flame chart has the boxes of a naive pass", async () => {
  assert.equal((await view.api("cpu/chart")).thread.id, 11);
  for (const thread of THREADS) {
    for (const hidden of [undefined, "b"]) {
      for (const to of ["400ms", "10s"]) {
        const chart = await view.api("cpu/chart", { thread, to, hide: hidden && `^${hidden}$` });
        const expected = naiveBoxes(thread, chart, hidden).filter((box) => box.to_us - box.from_us >= chart.least_us);
        assert.deepEqual(named(chart), expected);
      }
    }
  }
});

test("a limited flame chart keeps the longest boxes, and a zoomed one those of its range", async () => {
  const length = ({ from_us, to_us }) => to_us - from_us;
  const chart = await view.api("cpu/chart", { limit: 20 });
  const longer = (box) => length(box) > chart.least_us;
  assert.equal(chart.boxes.length, 20);
  assert.deepEqual(named(chart).filter(longer), naiveBoxes(11, chart).filter(longer));

  const part = await view.api("cpu/chart", { from: "100ms", to: "150ms" });
  const zoomed = named(part);
  const inside = ({ from_us, to_us }) => from_us > 103_000 && to_us < 147_000;
  assert.ok(zoomed.every(({ from_us, to_us }) => to_us >= 100_000 && from_us <= 150_000));
  assert.deepEqual(zoomed.filter(inside), naiveBoxes(11, part).filter(inside));
});

test("a short run of stacks without a root is skipped and counted, and a long one is drawn", async () => {
  const path = join(directory, "rootless.txt");
  const stackAt = (index) => (index === 50 || (index >= 100 && index < 150) ? ["<lost>", "a"] : ["main"]);
  const records = Array.from({ length: 200 }, (_, i) =>
    perfRecord({ time: i * PERIOD_US, thread: 1, stack: stackAt(i) }),
  );
  writeFileSync(path, records.join(""));
  const other = await startView([path]);
  const chart = await other.api("cpu/chart").finally(other.stop);
  assert.equal(chart.skipped_samples, 1);
  assert.deepEqual(
    chart.boxes.filter(({ depth }) => depth === 0).map((box) => [box.from_us, box.to_us, box.samples]),
    [
      [0, 100_000, 99],
      [100_000, 150_000, 50],
      [150_000, 200_000, 50],
    ],
  );
});

test("a file without times or allocations has an overview, and says what it lacks", async () => {
  const { findings } = await view.api("overview", { file: 1 });
  assert.deepEqual(
    findings.map(({ kind, site }) => [kind, site]),
    [
      ["cpu", undefined],
      ["cpu", "a"],
      ["cpu", "c"],
    ],
  );
  assert.deepEqual((await view.api("cpu/chart", { file: 1 })).boxes, []);
  assert.equal((await view.ask("memory", { file: 1 })).status, 404);
  assert.equal((await view.ask("cpu/chart", { size: "1kB.." })).status, 400);
});

test("an exported page holds the CPU views", async () => {
  const exported = (path) => exportedAnswers(holdfastText(["export", path, "--to", "html", "-o", "-"])).answers;
  const answers = exported(SCRIPT);
  assert.deepEqual(answers["cpu/chart?thread=13"], await view.api("cpu/chart", { thread: 13 }));
  assert.equal(answers["flame?cpu=1"].nodes[0].total, samples.length);
  assert.equal(exported(FOLDED)["top?cpu=1"].total_samples, 40);
});
