import assert from "node:assert/strict";
import { test } from "node:test";
import {
  formatBytes,
  formatChange,
  formatDuration,
  formatInstant,
  parseTime,
  spellTime,
  withoutTrailingZeros,
} from "./units";

test("a size has three digits, and rounding carries into the next unit", () => {
  const sizes = [0, 999, 999.6, 1500, 9_996, 99_960, 999_499, 999_500, 371e6, 5e15];
  assert.deepEqual(sizes.map(formatBytes), [
    "0 B",
    "999 B",
    "1.00 kB",
    "1.50 kB",
    "10.0 kB",
    "100 kB",
    "999 kB",
    "1.00 MB",
    "371 MB",
    "5000 TB",
  ]);
});

test("durations, changes and axis labels", () => {
  assert.deepEqual([0, 0.04, 1200, 8.3e6].map(formatDuration), ["0 s", "40 ns", "1.20 ms", "8.30 s"]);
  assert.deepEqual(
    [2000, 0, -2000].map((change) => formatChange(change)),
    ["+2.00 kB", "0 B", "−2.00 kB"],
  );
  assert.deepEqual(["1.00 MB", "1.50 MB", "100 MB", "10.0 s"].map(withoutTrailingZeros), [
    "1 MB",
    "1.5 MB",
    "100 MB",
    "10 s",
  ]);
});

test("an instant has the digits that tell it from its neighbour", () => {
  assert.equal(formatInstant(8_300_000, 100_000), "8.3 s");
  assert.equal(formatInstant(8_300_002, 1), "8.300002 s");
  assert.equal(formatInstant(0, 50_000, 400_000), "0 ms");
});

test("a spelt time reads back to the nanosecond", () => {
  for (const time of [0, 0.001, 1, 100_000, 999_999.999, 1e6, 10e6, 8_300_002.5, 86_400e6])
    assert.equal(parseTime(spellTime(time)), time);
  assert.deepEqual(["2m", "1200us", "peak", "12", "1.5x", undefined].map(parseTime), [
    120e6,
    1200,
    undefined,
    undefined,
    undefined,
    undefined,
  ]);
});
