import assert from "node:assert/strict";
import { test } from "node:test";
import { cellText, layOut } from "./cells";

test("only a node is shown as an id, and a number that JSON has rounded says so", () => {
  assert.deepEqual(
    [1234, 0, 1.5, "7", null].map((cell) => cellText(cell, true)),
    ["@1234", "0", "1.5", "7", "NULL"],
  );
  assert.equal(cellText(-1234, false), "-1,234");
  assert.equal(cellText(2 ** 53, false), "≈9.007199254740992e+15");
});

test("a column is numeric if it has numbers and no text, and one long text does not make it endless", () => {
  const rows = [
    [1, "a", "x".repeat(100), "x".repeat(9000), null],
    [null, 2, "", "", null],
  ];
  const columns = layOut({ columns: ["n", "t", "long", "longer", "z"], rows, id_columns: [] });
  assert.deepEqual(
    columns.map(({ numeric }) => numeric),
    [true, false, false, false, false],
  );
  assert.ok(Number(columns[1]?.width) < Number(columns[2]?.width));
  assert.equal(columns[2]?.width, columns[3]?.width);
});
