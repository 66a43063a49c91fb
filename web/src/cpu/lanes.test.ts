import assert from "node:assert/strict";
import { test } from "node:test";
import { lanesOf, loadAt } from "./lanes";

const answer = {
  from_us: 0,
  to_us: 12_000,
  duration_us: 12_000,
  ns_per_sample: 1e6,
  edges_us: [0, 4000, 12_000],
  threads: [{ id: 7, pid: 7, name: "main", total_samples: 4, samples: [2, 2], filtered: [1, 0] }],
  rest: { count: 3, total_samples: 4, samples: [0, 4], filtered: null },
};

test("load is the samples' time over the slice's", () => {
  const lanes = lanesOf(answer);
  assert.deepEqual(lanes, [
    { name: "main (7)", load: [0.5, 0.25], counted: [0.25, 0] },
    { name: "3 other threads", load: [0, 0.5], counted: [0, 0.5] },
  ]);
  assert.deepEqual(
    lanes.map((lane) => loadAt(lane, answer.edges_us, 4000)),
    [0.25, 0.5],
  );
});

test("without a period, the busiest slice is full", () => {
  assert.deepEqual(
    lanesOf({ ...answer, ns_per_sample: 0 }).map(({ load }) => load),
    [
      [1, 0.5],
      [0, 1],
    ],
  );
});
