import assert from "node:assert/strict";
import { test } from "node:test";
import { blend, boxAt, FULL_WIDTH, layOut, neighbour, rowCount, type Step, spanAfterZoom, trunkDepth } from "./layout";

const node = (id: number, parent: number, name: string, total: number) => ({ id, parent, name, total });
const tree = [
  node(10, -1, "root", 100),
  node(11, 0, "a", 60),
  node(12, 1, "a1", 20),
  node(13, 2, "a2", 20),
  node(14, 0, "b", 20),
  node(15, 4, "b1", 10),
];

function percents(zoomed: number | undefined) {
  const percent = (position: number) => (100 * position) / FULL_WIDTH.to;
  return layOut(tree, zoomed).rows.map((row) =>
    row.map((box) => `${box.node.name} ${percent(box.from)}..${percent(box.to)}`),
  );
}

test("children lie side by side under their parent, as wide as their weight", () => {
  assert.deepEqual(percents(undefined), [
    ["root 0..100"],
    ["a 0..60", "b 60..80"],
    ["a1 0..20", "b1 60..70"],
    ["a2 0..20"],
  ]);
  assert.deepEqual(percents(999), percents(undefined));
});

test("the zoomed node fills the width, and only its rows count", () => {
  assert.deepEqual(percents(14).slice(1, 3), [
    ["a -300..0", "b 0..100"],
    ["a1 -300..-200", "b1 0..50"],
  ]);
  assert.deepEqual(
    [undefined, 14].map((id) => rowCount(layOut(tree, id))),
    [4, 3],
  );
});

test("the trunk ends where the weight divides", () => {
  assert.deepEqual(
    [undefined, 12, 14].map((id) => trunkDepth(layOut(tree, id))),
    [0, 3, 1],
  );
});

test("a point finds its box, and nothing in a parent's own share", () => {
  const nameAt = (depth: number, part: number) =>
    boxAt(layOut(tree, undefined), depth, part * FULL_WIDTH.to)?.node.name;
  assert.deepEqual([nameAt(1, 0.59), nameAt(1, 0.6), nameAt(1, 0.9), nameAt(9, 0)], ["a", "b", undefined, undefined]);
});

test("arrow keys cross to cousins, but not out of sight", () => {
  function after(zoomed: number | undefined, id: number, step: Step) {
    const layout = layOut(tree, zoomed);
    return neighbour(layout, layout.byId.get(id) ?? assert.fail(), step)?.node.name;
  }
  assert.deepEqual(
    [after(undefined, 15, "left"), after(undefined, 14, "child"), after(undefined, 13, "parent")],
    ["a1", "b1", "a1"],
  );
  assert.deepEqual([after(14, 15, "left"), after(14, 10, "child")], [undefined, "b"]);
});

test("a glide starts at what was on the screen and ends at the full width", () => {
  const start = spanAfterZoom(FULL_WIDTH, layOut(tree, undefined).byId.get(14) ?? assert.fail());
  const root = layOut(tree, 14).byId.get(10);
  assert.deepEqual(start, { from: root?.from, to: root?.to });
  const ends = (progress: number) => Object.values(blend(start, FULL_WIDTH, progress)).map(Math.round);
  assert.deepEqual([ends(0), ends(1)], [Object.values(start), Object.values(FULL_WIDTH)]);
});

test("a stack of 100,000 frames is laid out", () => {
  const chain = Array.from({ length: 100_000 }, (_, id) => node(id, id - 1, "f", 1));
  assert.equal(rowCount(layOut(chain, 50_000)), chain.length);
});
