// The timeline's routes, on real files and on one that is too dense for an answer.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { corpus, fixture, holdfastJson } from "../support/command.mjs";
import { temporaryDirectory } from "../support/files.mjs";
import { KINDS, writeMirageTrace } from "../support/mirage_trace.mjs";
import { startView } from "../support/view.mjs";

async function withView(path, use) {
  const view = await startView([path]);
  try {
    await use(view);
  } finally {
    await view.stop();
  }
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

function countOf(strips, kind) {
  const own = strips.filter((strip) => strip.kind === kind);
  return sum(own.map(({ items, groups }) => items.length + sum(groups.map(([, , count]) => count))));
}

const FILES = [
  ...["lwt-probe.ctf", "eio-core.events.zst", "wrapped.events.zst"].map((name) => fixture(`timeline/${name}`)),
  ...(corpus ? ["mirage/net.ctf", "eio/multicore-posix.fxt"].map((name) => join(corpus, "timeline", name)) : []),
];

for (const path of FILES) {
  test(`the view of ${path.split(/[\\/]/).at(-1)} agrees with info and gc`, () =>
    withView(path, async ({ api }) => {
      const { timeline } = holdfastJson(["info", path]);
      assert.deepEqual((await api("files")).files[0].info.timeline, timeline);

      const { count } = await api("timeline/tasks");
      for (const limit of [1, 400, "all"]) {
        const { rows, lanes } = await api("timeline/view", { limit });
        assert.deepEqual(
          [countOf(rows, "lines"), countOf(rows, "failed"), countOf(lanes, "lost")],
          [count, timeline.failed, timeline.gaps],
        );
      }
      assert.equal((await api("timeline/tasks", { state: "failed" })).count, timeline.failed);
      assert.equal((await api("timeline/range")).gc_ns, holdfastJson(["gc", path]).gc_ns);

      for (let task = 0; task < Math.min(count, 30); task++) {
        const { chain } = await api("timeline/task", { task });
        for (const [index, step] of chain.entries())
          assert.ok(step.from_ns <= step.to_ns && step.to_ns === (chain[index - 1]?.from_ns ?? step.to_ns));
      }
    }));
}

test("a view that would be too large is made coarser, and still counts every line", () => {
  const path = writeMirageTrace(join(temporaryDirectory(), "dense.ctf"), (trace) => {
    for (let task = 1; task <= 40000; task++) {
      trace.create(100 * task, 0, task, KINDS.task);
      trace.label(100 * task, task, String(task).padStart(200, "x"));
      trace.resolve(100 * task + 50, task, task);
    }
  });
  return withView(path, async ({ ask }) => {
    const { status, body } = await ask("timeline/view", { limit: "all" });
    assert.ok(status === 200 && body.length <= 2e6);
    assert.equal(countOf(JSON.parse(body).rows, "lines"), 40001);
  });
});

test("wrong questions are refused", async () => {
  await withView(FILES[0], async ({ ask }) => {
    for (const [route, query, status] of [
      ["timeline/view", { from: "2s", to: "1s" }, 400],
      ["timeline/view", { from: "soon" }, 400],
      ["timeline/view", { search: "(" }, 400],
      ["timeline/view", { counter: 99 }, 404],
      ["timeline/view", { "first-row": "all", "first-lane": "all", rows: "all", from: "9h" }, 200],
      ["timeline/task", { task: 1e6 }, 404],
      ["timeline/tasks", { state: "late" }, 400],
    ])
      assert.equal((await ask(route, query)).status, status, JSON.stringify(query));
  });
  await withView(fixture("heap/shop.holdfast"), async ({ ask }) => {
    assert.match((await ask("timeline")).body, /has no timeline/);
  });
});
