import assert from "node:assert/strict";
import { test } from "node:test";
import { hotPaths } from "./paths";

test("a path is as long as its share allows, and light callers count for their callee", () => {
  const rows = [
    [-1, "all", 100],
    [0, "make", 70],
    [1, "login", 40],
    [2, "main", 40],
    [1, "x", 9],
    [1, "y", 9],
    [0, "rare", 9],
  ] as const;
  const nodes = rows.map(([parent, name, total], id) => ({
    id,
    parent,
    name,
    total,
    self: name === "main" ? total : 0,
  }));
  const paths = hotPaths(nodes, 0.1).map(
    ({ calls, weight, scatters }) => `${calls.map(({ name }) => name).join("<")}${scatters ? "<…" : ""} ${weight}`,
  );
  assert.deepEqual(paths, ["make<login<main 40", "make<… 30"]);
});
