import assert from "node:assert/strict";
import { test } from "node:test";
import { MARGIN, project, ROW_PITCH } from "./projection";

const HEIGHT = 600;

function assertNear(actual: number, expected: number) {
  assert.ok(Math.abs(actual - expected) < 0.05, `${actual} is not ${expected}`);
}

test("through tanh every row is in sight, in order, and the focus has its full height", () => {
  for (const rows of [29, 100, 1e6]) {
    for (const focus of [0, rows / 3, rows]) {
      const { yOf, placeAt } = project({ rows, height: HEIGHT, focus, linear: false });
      assertNear(yOf(0), MARGIN);
      assertNear(yOf(rows), HEIGHT - MARGIN);
      assertNear(yOf(focus + 0.5) - yOf(focus - 0.5), ROW_PITCH);
      assertNear(placeAt(yOf(Math.abs(focus - 7))), Math.abs(focus - 7));
      for (let step = 0; step < 50; step++) assert.ok(yOf((rows * step) / 50) <= yOf((rows * (step + 1)) / 50));
    }
  }
});

test("rows shrink with their distance from the focus", () => {
  const { yOf } = project({ rows: 200, height: HEIGHT, focus: 100, linear: false });
  for (let row = 100; row < 150; row++) assert.ok(yOf(row + 2) - yOf(row + 1) < yOf(row + 1) - yOf(row));
});

test("rows that fit are not stretched", () => {
  const { yOf } = project({ rows: 5, height: HEIGHT, focus: 4, linear: false });
  assert.deepEqual([yOf(0), yOf(5)], [MARGIN, MARGIN + 5 * ROW_PITCH]);
});

test("the linear axis centres the focus, and stops at both ends", () => {
  const at = (focus: number) => project({ rows: 200, height: HEIGHT, focus, linear: true });
  assertNear(at(100).yOf(100), HEIGHT / 2);
  assertNear(at(100).yOf(150) - at(100).yOf(149), ROW_PITCH);
  assertNear(at(0).yOf(0), MARGIN);
  assertNear(at(999).yOf(200), HEIGHT - MARGIN);
});
