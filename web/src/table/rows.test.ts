import assert from "node:assert/strict";
import { test } from "node:test";
import { orderAfterClick, ROW_HEIGHT, rowsInSight, scrollToShow, sortRows } from "./rows";

test("numbers sort largest first and names naturally; a second click reverses", () => {
  const rows = [
    ["a.ml:10", 1],
    ["a.ml:9", 3],
    ["B.ml:1", 2],
  ] as const;
  type Row = (typeof rows)[number];
  const columns = [
    { id: "name", sortBy: ([name]: Row) => name },
    { id: "size", sortBy: ([, size]: Row) => size },
  ];
  const sizes = (order: string) => sortRows<Row>(rows, columns, order).map(([, size]) => size);
  assert.deepEqual(sizes("size"), [3, 2, 1]);
  assert.deepEqual(sizes(orderAfterClick("size", "size")), [1, 2, 3]);
  assert.deepEqual(sizes(orderAfterClick("-size", "name")), [3, 1, 2]);
  assert.deepEqual(sizes("unknown"), [1, 3, 2]);
});

test("the rows in the document cover the window, and are few", () => {
  for (const row of [0, 3, 500, 980]) {
    const { first, end } = rowsInSight(1000, row * ROW_HEIGHT + 5, 19 * ROW_HEIGHT);
    assert.ok(first <= row && end >= row + 20 && end - first < 50, `${first}..${end} at ${row}`);
  }
  assert.deepEqual(rowsInSight(3, 9999, 600), { first: 0, end: 3 });
});

test("scrolling to a row moves as little as it can", () => {
  assert.deepEqual(
    [0, 250, 400].map((scrolled) => scrollToShow(300, 320, scrolled, 100)),
    [220, 250, 300],
  );
});
