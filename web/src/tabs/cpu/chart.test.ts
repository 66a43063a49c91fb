import assert from "node:assert/strict";
import { test } from "node:test";
import { boxAt, neighbour, rowCount } from "../../flame/layout";
import { layOutChart } from "./chart";

test("calls lie where they ran, each under the caller of that time", () => {
  const frames = ["main", "work"].map((name) => ({ name, file: "", line: 0 }));
  const spans = [
    [0, 1000, 2000],
    [1, 1000, 1500],
    [0, 3000, 9000],
    [1, 8000, 9000],
  ] as const;
  const boxes = spans.map(([depth, from_us, to_us]) => ({ frame: depth, depth, from_us, to_us, samples: 1 }));
  const layout = layOutChart({
    ns_per_sample: 1e6,
    duration_us: 9000,
    from_us: 0,
    to_us: 9000,
    thread: null,
    least_us: 0,
    bridged_us: 0,
    skipped_samples: 0,
    frames,
    boxes,
  });
  const late = boxAt(layout, 1, 8500) ?? assert.fail();
  assert.equal(rowCount(layout), 2);
  assert.equal(boxAt(layout, 0, 2500), undefined);
  assert.deepEqual([late.node.name, late.parent?.from, neighbour(layout, late, "left")?.from], ["work", 3000, 1000]);
});
