import assert from "node:assert/strict";
import { test } from "node:test";
import type { Children, DominatorNode } from "../../api/types";
import { heaviestHolder, icicleNodes, parsePages, spellPages, treeRows } from "./tree";

function node(id: number, parent: number, bytes: number): DominatorNode {
  const constant = {
    kind: "blocks",
    detail: "",
    outside_bytes: 0,
    self_bytes: 0,
    self_blocks: 0,
    self_outside_bytes: 0,
    link_fields: [],
    count: 1,
    child_count: 1,
  };
  return { ...constant, id, parent, name: `n${id}`, bytes, blocks: 1, linked: false, indirect: false, fields: [] };
}

function page(children: DominatorNode[], hidden: number): Children {
  return {
    node: node(0, 0, 0),
    children,
    rest: { count: hidden, bytes: hidden, blocks: hidden, outside_bytes: 0 },
  };
}

test("open pages unfold in place, and a row stands for those that are not shown", () => {
  const loaded = new Map([
    ["0", page([node(1, 0, 9), node(2, 0, 5)], 3)],
    ["1", page([node(7, 1, 8)], 0)],
    ["99", page([node(100, 99, 1)], 0)],
  ]);
  const outline = () => treeRows(loaded).map(({ depth, node, hidden }) => `${depth} ${node?.name ?? `+${hidden}`}`);
  assert.deepEqual(outline(), ["0 n1", "1 n7", "0 n2", "0 +3"]);
  loaded.set("0-2", page([node(3, 0, 1)], 2));
  assert.deepEqual(outline(), ["0 n1", "1 n7", "0 n2", "0 n3", "0 +2"]);
});

test("pages survive the URL, each once", () => {
  assert.equal(spellPages(parsePages("4_0-50_4_x")), "4_0-50");
});

const nodes = [node(0, 0, 100), node(5, 0, 70), node(3, 0, 30), node(8, 5, 60), node(9, 8, 30), node(6, 3, 30)];

test("an icicle's nodes know their parent's index and their root", () => {
  assert.deepEqual(
    icicleNodes(nodes).map(({ parent, root }) => `${parent} ${root}`),
    ["-1 n0", "0 n5", "0 n3", "1 n5", "3 n5", "2 n3"],
  );
});

test("the heaviest holder is where the largest root's memory divides", () => {
  assert.equal(heaviestHolder(nodes), 8);
  assert.equal(heaviestHolder(nodes.slice(0, 1)), undefined);
});
