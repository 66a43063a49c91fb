import assert from "node:assert/strict";
import { test } from "node:test";
import { highestValue, indexAt, stackedTops } from "./series";
import { fitWithin, placeLabels, positionOf, roundTimeAt, spanOf, ticksOf, transformOf, zoomed } from "./span";

const whole = { from: 0, to: 1000 };

test("zooming keeps the time under the pointer in place, and stays inside the run", () => {
  assert.equal(positionOf(300, zoomed(whole, 4, 300, whole), 800), positionOf(300, whole, 800));
  assert.deepEqual(zoomed({ from: 900, to: 1000 }, 0.5, 900, whole), { from: 800, to: 1000 });
  assert.deepEqual(zoomed({ from: 100, to: 900 }, 0.5, 500, whole), whole);
  assert.deepEqual(fitWithin({ from: 5, to: 2 }, whole), { from: 5, to: 6 });
});

test("a span and d3's transform say the same", () => {
  const span = { from: 250, to: 375 };
  assert.deepEqual(transformOf(span, whole, 800), { k: 8, x: -1600 });
  assert.deepEqual(spanOf({ k: 8, x: -1600 }, whole, 800), span);
});

test("a click gives a round time within a pixel, and never one outside the chart", () => {
  const shown = { from: 0, to: 69_123_456 };
  assert.equal(roundTimeAt(333, shown, 1000), 23_020_000);
  assert.deepEqual(
    [-40, 1200].map((x) => roundTimeAt(x, shown, 1000)),
    [0, shown.to],
  );
});

test("ticks have different labels at every zoom, by the run's time and by the clock", () => {
  for (const clockStart of [undefined, 1_700_000_000_123_456]) {
    for (let length = 20; length < 1e10; length *= 3) {
      const labels = ticksOf({ from: 7_654_321, to: 7_654_321 + length }, 1200, clockStart).map(({ label }) => label);
      assert.ok(labels.length >= 4);
      assert.equal(new Set(labels).size, labels.length, labels.join());
    }
  }
});

test("a marker's label goes after it, else before it, else nowhere", () => {
  const labels = [100, 110, 95, 290].map((x) => ({ x, width: 50 }));
  assert.deepEqual(placeLabels(labels, 300), [100, undefined, 45, 240]);
  assert.deepEqual(placeLabels(labels.slice(0, 2), 300), [50, 110]);
});

test("the vertical scale fits what is in sight, lines included", () => {
  const series = (values: (number | null)[]) => ({ name: "", colour: "", values });
  const curves = {
    times: [0, 10, 20, 30, 40],
    areas: [series([1, 2, 3, 1, 9]), series([1, 1, 4, 1, 9])],
    lines: [series([null, 5, 5, 5, 30])],
  };
  assert.deepEqual(stackedTops(curves.areas)[1], [2, 3, 7, 2, 18]);
  assert.deepEqual(
    [-1, 10, 19, 99].map((time) => indexAt(curves.times, time)),
    [0, 1, 1, 4],
  );
  assert.deepEqual(
    [5, 25, 35].map((to) => highestValue(curves, { from: 0, to })),
    [5, 7, 30],
  );
});
