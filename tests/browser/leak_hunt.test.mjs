// A leak hunt in a recording of examples/leak.ml, as a user would make it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import {
  assertSize,
  countColours,
  dragAcross,
  launchBrowser,
  pointOn,
  readTable,
  settingsOf,
  settled,
  visit,
  withPage,
} from "../support/browser.mjs";
import { binary, holdfastJson, holdfastText, spelt, underWine } from "../support/command.mjs";
import { examples } from "../support/examples.mjs";
import { root, temporaryDirectory } from "../support/files.mjs";
import { compile, compilers } from "../support/ocaml.mjs";
import { startView } from "../support/view.mjs";

const leak = examples.find(({ name }) => name === "leak");
const directory = temporaryDirectory();
const recording = join(directory, "leak.holdfast");
let browser;
let view;

before(async () => {
  const program = compile(compilers[0], leak);
  const recorder = underWine ? join(root, "build/linux/holdfast") : binary;
  const flags = ["--cpu", "--rate", "1e-3", "--snapshot", "peak", "--snapshot", "exit"];
  execFileSync(recorder, ["run", "-o", recording, ...flags, "--", program], { stdio: "pipe" });
  [browser, view] = await Promise.all([launchBrowser(), startView([recording])]);
});
after(() => Promise.all([browser?.close(), view?.stop()]));

const stepsOf = (path) => path.locator("li .code").allTextContents();

async function hunt(page) {
  const [holder] = holdfastJson(["heap", recording]).rows;
  assert.match(holder.name, leak.root);
  const summary = await page.getByLabel("Summary").textContent();
  assert.ok(summary.includes(holder.name) && summary.includes(leak.site), summary);
  const explained = holdfastJson(["explain", recording]);
  for (const sentence of explained.summary) assert.ok(summary.includes(sentence), sentence);
  assert.doesNotMatch(summary, /peaks at/);
  const [owner] = (await readTable(page, "Owners")).rows;
  assert.deepEqual([owner.name, owner.What], [explained.owners[0].name, explained.owners[0].what]);
  assertSize(owner.Bytes, explained.owners[0].bytes);

  await page
    .getByRole("row", { name: `Bytes.make from ${leak.site}` })
    .getByText("Who holds it?")
    .click();
  await settled(page);
  const [expected] = holdfastJson(["why", recording, "Bytes.make"]).paths;
  const path = page.getByLabel("Paths", { exact: true }).locator("> li").first();
  const steps = [holder.name, ...expected.steps.map(({ name }) => name)];
  assert.deepEqual(await stepsOf(path.getByLabel("Path from the root")), steps);
  assertSize(await path.textContent(), expected.bytes);

  await path.getByRole("link").last().click();
  const { rows } = await readTable(page, "Dominator tree");
  assert.deepEqual(
    rows.slice(0, steps.length).map(({ name }) => name),
    steps,
  );
  assertSize(rows[0].Retained, holder.bytes);
  assert.equal(rows[0].Blocks, holder.blocks.toLocaleString("en-US"));
  assert.deepEqual(await stepsOf(page.getByLabel("Path from the root")), steps);
  assert.ok((await countColours(page.locator('canvas[aria-label="Retained sizes"]'))) >= 3);

  await page.getByLabel("Allocated by").getByRole("link", { name: leak.site }).first().click();
  await settled(page);
  assert.match(await page.locator(".middle-function .code").textContent(), /Bytes\.make$/);
  assertSize(
    await page.getByLabel("Selected").textContent(),
    holdfastJson(["top", recording, "--at", "exit"]).total_bytes,
  );
  await page.getByText("Who holds it?").click();
  await settled(page);
  assert.deepEqual(await stepsOf(path.getByLabel("Path from the root")), steps);
}

test("from the overview to the retainer, back to the allocation, and to the retainer again", () =>
  withPage(browser, view.url, hunt));

test("the same hunt in the exported page", () => {
  const report = join(directory, "report.html");
  holdfastText(["export", recording, "--to", "html", "-o", report]);
  return withPage(browser, pathToFileURL(report).href, hunt);
});

test("the dominator tree opens and closes by keyboard, and the icicle zooms and selects", () =>
  withPage(browser, `${view.url}#heap?picked=0`, async (page) => {
    const rowCount = async () =>
      Number(await page.locator('table[aria-label="Dominator tree"]').getAttribute("aria-rowcount"));
    async function press(...keys) {
      for (const key of keys) {
        await page.keyboard.press(key);
        await settled(page);
      }
    }
    const roots = await rowCount();
    await page.getByRole("grid").focus();
    await press("ArrowDown", "ArrowRight", "ArrowRight", "ArrowRight");
    assert.equal(await rowCount(), roots + 2);
    await page.reload();
    await settled(page);
    assert.equal(await rowCount(), roots + 2);
    assert.equal((await stepsOf(page.getByLabel("Path from the root"))).length, 2);
    await page.getByRole("grid").focus();
    await press("ArrowLeft", "ArrowLeft", "ArrowLeft");
    assert.equal(await rowCount(), roots);

    const [first, second] = holdfastJson(["heap", recording]).rows;
    const icicle = page.locator('canvas[aria-label="Retained sizes"]');
    await page.mouse.click(...(await pointOn(icicle, 0.5, 30)));
    await settled(page);
    assert.deepEqual(await stepsOf(page.getByLabel("Path from the root")), [first.name]);
    await press("ArrowRight", "Enter", "ArrowUp");
    await page.mouse.click(...(await pointOn(icicle, 0.5, 30)));
    await settled(page);
    assert.deepEqual(await stepsOf(page.getByLabel("Path from the root")), [second.name]);
  }));

test("the tables, the account and the comparison of snapshots are the commands'", () =>
  withPage(browser, view.url, async (page) => {
    for (const by of ["root", "site", "type"]) {
      await visit(page, `heap?view=table&by=${by}`);
      const heap = holdfastJson(["heap", recording, "--by", by]);
      const { rows, foot } = await readTable(page, "Heap");
      for (const row of heap.rows.slice(0, 2))
        assertSize(rows.find(({ name }) => name === row.name.split("  ")[0]).Bytes, row.bytes);
      assert.equal(foot.at(-1).Blocks, heap.total_blocks.toLocaleString("en-US"));
    }

    await visit(page, "heap?view=account");
    const { account } = holdfastJson(["heap", recording]);
    const parts = await readTable(page, "Process memory");
    for (const [index, { bytes }] of account.rows.entries()) assertSize(parts.rows[index].Bytes, bytes);
    assertSize(parts.foot[0].Bytes, account.resident_bytes);

    await visit(page, "heap?view=stacks");
    assert.ok((await countColours(page.locator('canvas[aria-label="Flame graph"]'))) >= 3);

    await visit(page, "compare?of=snapshots");
    const { snapshots } = holdfastJson(["info", recording]);
    const diff = holdfastJson(["diff", recording, "--from", snapshots[0].moment, "--to", snapshots.at(-1).moment]);
    const total = (await readTable(page, "Growth")).foot.at(-1);
    assertSize(total.Before, diff.old_bytes + diff.old_outside_bytes);
    assertSize(total.Change, diff.delta_bytes + diff.delta_outside_bytes);
  }));

test("one range shows what was allocated in it and what ran in it", () =>
  withPage(browser, view.url, async (page) => {
    await dragAcross(page, page.getByLabel("Live memory over time"), 0.1, 0.8);
    const { allocated } = await settingsOf(page);
    const title = await page.getByRole("heading", { name: /^CPU from/ }).textContent();
    const ran = holdfastJson(["top", recording, "--cpu", "--during", allocated]);
    assert.deepEqual(
      (await readTable(page, title)).rows.map(({ name }) => name),
      ran.rows.slice(0, 5).map(({ name }) => spelt(name)),
    );

    await page.getByRole("region", { name: title }).getByText("Flame graph").click();
    await settled(page);
    assert.ok(
      (await page.getByLabel("Selected").textContent()).endsWith(
        `from ${ran.total_samples.toLocaleString("en-US")} samples`,
      ),
    );
  }));
