// The viewer's answers about snapshots, beside the commands'.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { fixture, holdfastJson, holdfastText } from "../support/command.mjs";
import { exportedAnswers, flagsOf, startView } from "../support/view.mjs";

const SHOP = fixture("heap", "shop.holdfast");
const LAST_DAY = "day#4";

let view;
before(async () => {
  view = await startView([SHOP, SHOP]);
});
after(() => view.stop());

const command = (name, query, ...operands) => holdfastJson([name, SHOP, ...operands, ...flagsOf(query)]);
const bytesOf = (rows) => rows.reduce((total, { bytes }) => total + bytes, 0);

test("heap is the command's, whichever snapshot was asked about before", async () => {
  for (const query of [{}, { at: "day#1", by: "type" }, { at: LAST_DAY, by: "site" }, { at: "day#1", size: "..32B" }]) {
    assert.deepEqual(await view.api("heap", { ...query, limit: 5 }), command("heap", { ...query, limit: 5 }));
  }
});

test("waste is the command's, and several files are summed as by the commands", async () => {
  assert.deepEqual(await view.api("waste", { limit: 5 }), command("waste", { limit: 5 }));
  assert.deepEqual(await view.api("heap", { file: [0, 1], limit: 5 }), command("heap", { limit: 5 }, SHOP));
});

test("why is the command's", async () => {
  const query = { at: LAST_DAY, limit: 3 };
  const answer = await view.api("heap/why", { ...query, pattern: "string" });
  assert.ok(answer.paths.length > 0);
  assert.deepEqual(answer, command("why", query, "string"));
});

test("a query's warning is not repeated in later answers", async () => {
  assert.match((await view.api("heap", { at: "day" })).warnings.join(), /occurs 4 times/);
  assert.deepEqual((await view.api("heap", { at: "day#1" })).warnings, []);
});

test("the dominator tree adds up, a page of children at a time", async () => {
  const at = LAST_DAY;
  const { nodes } = await view.api("heap/icicle", { at, limit: 15 });
  assert.equal(nodes[0].bytes, command("heap", { at }).total_bytes);
  for (const { id, bytes, self_bytes } of nodes) {
    const { children, rest } = await view.api("heap/children", { at, node: id, limit: 2 });
    assert.equal(self_bytes + bytesOf(children) + rest.bytes, bytes);
    const later = await view.api("heap/children", { at, node: id, offset: 2, limit: "all" });
    assert.equal(bytesOf(later.children), rest.bytes);
  }
});

test("the overview names the heap's holders, with their nodes", async () => {
  const holders = (await view.api("overview")).findings.filter(({ kind }) => kind === "holder");
  const { summary, outside } = command("heap", { at: holders[0].at });
  assert.deepEqual(
    holders.map(({ text }) => text),
    summary,
  );
  assert.equal(holders[0].node, outside[0].node);
});

test("a holder leads to its stacks, and their largest site back to it", async () => {
  const at = LAST_DAY;
  const { node } = command("heap", { at }).rows[0];
  const { samples, sites } = await view.api("heap/selection", { at, node });
  const flame = await view.api("heap/flame", { at, holder: node, direction: "callers" });
  assert.ok(samples > 0);
  assert.equal(Math.round(flame.nodes[0].total * flame.bytes_per_sample), bytesOf(sites));

  const { paths } = await view.api("heap/holders", { at, pattern: sites[0].function });
  const held = await view.api("heap/selection", { at, node: paths[0].node });
  assert.equal(held.path[0].id, node);
});

test("heap/diff is the command's, within a file and between two", async () => {
  const query = { from: "day#1", to: "day#2", by: "type", limit: 5 };
  const expected = command("diff", query);
  assert.ok(expected.delta_bytes > 0);
  assert.deepEqual(await view.api("heap/diff", query), expected);
  assert.deepEqual(await view.api("heap/diff", { ...query, "new-file": 1 }), expected);

  const series = { from: "day#1", to: LAST_DAY, limit: 5, series: true };
  assert.deepEqual(await view.api("heap/diff", series), command("diff", series));
  assert.equal((await view.ask("heap/diff", { ...series, "new-file": 1 })).status, 400);
});

test("a node that does not exist is refused", async () => {
  for (const route of ["heap/children", "heap/icicle", "heap/selection"]) {
    const { status, body } = await view.ask(route, { node: 1e9 });
    assert.ok(status === 400 || status === 404, body);
  }
});

test("an exported page has each snapshot's table, and the details of its largest holder", async () => {
  const { answers } = exportedAnswers(holdfastText(["export", SHOP, "--to", "html", "-o", "-"]));
  for (const { moment: at } of command("info", {}).snapshots) {
    const query = new URLSearchParams({ at });
    const table = answers[`heap?${query}`];
    assert.deepEqual(table, await view.api("heap", { at, limit: 50 }));
    for (const route of ["children", "selection"]) {
      assert.equal(answers[`heap/${route}?${query}&node=${table.rows[0].node}`].node.bytes, table.rows[0].bytes);
    }
  }
});
