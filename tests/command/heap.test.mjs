// `heap`, `why` and snapshot diffs on a real recording. Sizes follow from fixtures/heap/shop.ml, at 8 bytes a word.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { assertRefused, fixture, holdfastJson, holdfastText } from "../support/command.mjs";

const shop = fixture("heap/shop.holdfast");
const expected = JSON.parse(readFileSync(fixture("heap/shop.expected.json"), "utf8"));
const orderBytes = 8 * (1 + 126);
const descriptionBytes = 8 * (1 + 50);

const sum = (rows, key) => rows.reduce((total, row) => total + row[key], 0);
const heap = (...flags) => holdfastJson(["heap", shop, ...flags]);
const rowNamed = (table, name) => table.rows.find((row) => row.name === name);

test("each grouping divides the snapshot's total, whatever the limit", () => {
  const { total_bytes: bytes, total_blocks: blocks } = heap();
  for (const by of ["root", "site", "type"]) {
    for (const limit of ["2", "all"]) {
      const table = heap("--by", by, "--limit", limit);
      assert.equal(sum(table.rows, "bytes"), bytes);
      assert.equal(sum(table.rows, "blocks"), blocks);
      assert.deepEqual(table.warnings, []);
    }
  }
});

test("a root's row is what it alone holds", () => {
  const table = heap();
  assert.deepEqual([table.rows[0].name, table.rows[0].kind], ["Shop[0]", "global"]);
  assert.equal(table.rows[0].bytes, expected.orders_bytes);

  const frames = rowNamed(table, "Shop.browse");
  assert.deepEqual([frames.kind, frames.blocks], ["stack", 20]);
  const shared = rowNamed(table, "Shop[1] + Shop[2]");
  assert.deepEqual([shared.kind, shared.bytes], ["shared", descriptionBytes]);
  assert.equal(table.outside[0].name, "Shop[3]");
  assert.equal(Math.floor(table.outside[0].outside_bytes / 10_000), 300, "one buffer, as large as malloc made it");
  assert.equal(sum(table.account.rows, "bytes"), table.account.resident_bytes);
});

test("sites, types and filters are exact at rate 1", () => {
  assert.equal(rowNamed(heap("--by", "site"), "Shop.place_order  shop.ml:9").bytes, 100 * orderBytes);
  assert.equal(rowNamed(heap("--by", "type"), "float array").blocks, 200);
  assert.deepEqual(
    heap("--focus", "describe").rows.map((row) => [row.name, row.blocks]),
    [
      ["Shop[1]", 199],
      ["Shop[1] + Shop[2]", 1],
    ],
  );
  assert.equal(heap("--size", `${orderBytes}..${orderBytes}`).total_blocks, 100);
});

test("--at picks a snapshot, and the default is the largest", () => {
  assert.equal(heap().snapshot.name, "browsing");
  assert.equal(heap("--at", "day#2", "--focus", "place_order").total_blocks, 50);
  assertRefused(["heap", shop, "--at", "brwosing"], 1, /browsing/);
});

test("the text says first what holds the most, and its percentages add up", () => {
  const text = holdfastText(["heap", shop, "--at", "day#1"]);
  assert.match(text, /^The global Shop\[0\] holds 26\.4 kB, 93% of the heap, in what looks like a hash table/m);
  const tenths = [...text.matchAll(/ (\d+)\.(\d)%/g)].map((match) => Number(match[1] + match[2]));
  assert.equal(tenths.pop(), 1000);
  assert.equal(
    tenths.reduce((total, share) => total + share),
    1000,
  );
  assert.match(holdfastText(["heap", shop]), /OUTSIDE.*\n {2}Shop\[3\] \(global\) +3\.00 MB/);
});

test("why gives one path for a table's values, and names a second holder", () => {
  const { paths } = holdfastJson(["why", shop, "Shop.place_order"]);
  assert.equal(paths.length, 1);
  assert.deepEqual([paths[0].root.name, paths[0].bytes, paths[0].blocks], ["Shop[0]", 100 * orderBytes, 100]);
  assert.deepEqual(
    paths[0].steps.map((step) => step.count),
    [1, 1, 100, 100],
  );
  const text = holdfastText(["why", shop, "float array"]);
  assert.match(text, /-> 200 × tag 0, size 2 +\(in field 0; linked through field 1\)/);
  assert.match(text, /also held by Shop\[2\] \(global\)/);
});

test("each row's selector names just its blocks, for why, heap and check", () => {
  for (const by of ["root", "site", "type"]) {
    const rows = holdfastJson(["heap", shop, "--by", by, "--limit", "4"]).rows.filter((row) => !row.rest);
    for (const { selector, bytes, blocks } of rows) {
      const paths = holdfastJson(["why", shop, selector]);
      const types = holdfastJson(["heap", shop, "--by", "type", "--matching", selector]);
      assert.deepEqual([paths.matched, paths.total_bytes, paths.total_blocks], ["row", bytes, blocks], selector);
      assert.deepEqual([types.total_bytes, types.total_blocks], [bytes, blocks], selector);
    }
  }
  const { checks } = holdfastJson(["check", shop, "--max-retained", "global:Shop[0]=1MB"]);
  assert.equal(checks[0].bytes, expected.orders_bytes);
  assert.equal(holdfastJson(["why", shop, "stack:Shop[0]"]).matched, "nothing");
  assert.equal(holdfastJson(["why", shop, "type:strin"]).matched, "nothing");
});

test("why takes a root's name as it is printed, and says when nothing matches", () => {
  assert.equal(holdfastJson(["why", shop, "Shop[0]"]).total_bytes, expected.orders_bytes);
  assert.deepEqual(holdfastJson(["why", shop, "Warehouse"]).paths, []);
  assert.match(holdfastText(["why", shop, "Warehouse"]), /^Nothing matches "Warehouse"/);
});

test("over a series, steady growth comes before larger jumps", () => {
  const { rows } = holdfastJson(["diff", shop]);
  assert.deepEqual(
    rows.filter((row) => row.steady).map((row) => row.name),
    ["Shop[0]"],
  );
  assert.equal(rows[0].name, "Shop[0]");
  assert.match(holdfastText(["diff", shop]), /from "day#1" .* to "browsing"/);
});

test("wrong requests are refused", () => {
  assertRefused(["heap", shop, "--by", "colour"], 2, /root/);
  assertRefused(["heap", shop, "--cells", "IORef"], 2, /--by ref/);
  assertRefused(["heap", shop, "--depth", "0"], 2, /--depth/);
  assertRefused(["why", shop, "(("], 2, /\(\(/);
  assertRefused(["heap", fixture("memtrace/rate1-5.3.ctf")], 1, /snapshot/);
});

test("--depth adds callers to a site", () => {
  assert.equal(heap("--by", "site", "--depth", "2").rows[0].name, "Shop.place_order < Shop  shop.ml:9");
});
