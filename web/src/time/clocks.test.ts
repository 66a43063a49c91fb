import assert from "node:assert/strict";
import { test } from "node:test";
import { offsetsOf, scaleOf, withinFile } from "./clocks";

test("files with a wall clock go by it, and the others start at 0", () => {
  assert.deepEqual(offsetsOf([1.7e15 + 250, undefined, 1.7e15]), [250, 0, 0]);
  assert.deepEqual(offsetsOf([undefined, undefined]), [0, 0]);
});

test("a file's times are shifted by its offset", () => {
  assert.equal(scaleOf({ from: 200, to: 400 }, 1000, 250)(50_000), 500);
  assert.deepEqual(withinFile({ from: 200, to: 400 }, 250), { from: 0, to: 150 });
});
