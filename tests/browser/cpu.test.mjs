// The viewer on CPU samples: a perf script whose every sample is known, and folded stacks, which have no times.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import {
  countColours,
  dragAcross,
  eventually,
  launchBrowser,
  pointOn,
  readTable,
  settingsOf,
  settled,
  visit,
  withPage,
} from "../support/browser.mjs";
import { holdfastJson, holdfastText } from "../support/command.mjs";
import { temporaryDirectory } from "../support/files.mjs";
import { startView } from "../support/view.mjs";

/** One sample a millisecond. The stack is innermost first. */
function phase(thread, id, fromMs, toMs, stack) {
  const frames = [...stack, "main"].map((name) => `\t1000 ${name}+0x0 (/bin/program)\n`).join("");
  return Array.from({ length: toMs - fromMs }, (_, index) => {
    const time = fromMs + index;
    return { time, text: `${thread} 10/${id} ${(1 + time / 1000).toFixed(6)}: 1000000 cpu-clock:\n${frames}\n` };
  });
}

const samples = [
  ...phase("compiler", 10, 0, 300, ["lex", "parse"]),
  ...phase("compiler", 10, 300, 400, ["emit"]),
  ...phase("helper", 11, 200, 250, ["compress"]),
].sort((left, right) => left.time - right.time);

const directory = temporaryDirectory();
const [script, folded, report] = ["perf.txt", "stacks.folded", "report.html"].map((name) => join(directory, name));
let browser;
let view;

before(async () => {
  writeFileSync(script, samples.map(({ text }) => text).join(""));
  writeFileSync(folded, "main;parse;lex 1500\nmain;emit 40\n");
  [browser, view] = await Promise.all([launchBrowser(), startView([script, folded])]);
});
after(() => Promise.all([browser?.close(), view?.stop()]));

async function selfColumn(page) {
  const { rows } = await readTable(page, "Sites");
  return rows.filter((row) => !row.Self.startsWith("0")).map((row) => `${row.name} ${row.Self}`);
}

async function chartSelection(page, fraction, depth) {
  await page.mouse.click(
    ...(await pointOn(page.locator('canvas[aria-label="Flame chart"]'), fraction, depth * 20 + 10)),
  );
  await settled(page);
  return (await page.locator("footer :is(.code, b)").allTextContents()).join(" ");
}

test("a range and a thread narrow the table, as the command's flags do", () =>
  withPage(browser, view.url, async (page) => {
    assert.deepEqual(await page.getByLabel("Tabs").getByRole("link").allTextContents(), [
      "Overview",
      "CPU",
      "Compare",
      "Details",
    ]);
    assert.ok((await countColours(page.getByLabel("CPU by thread").locator("canvas").first())) >= 2);
    await page.getByText("See the flame graph").click();
    await page.getByLabel("View").getByText("Table").click();
    assert.deepEqual(await selfColumn(page), ["lex 300 ms", "emit 100 ms", "compress 50.0 ms"]);

    const lanes = page.getByLabel("CPU over time");
    await dragAcross(page, lanes, 0.55, 0.9);
    const top = holdfastJson(["top", script, "--cpu", "--during", (await settingsOf(page)).during]);
    const { rows } = await readTable(page, "Sites");
    assert.deepEqual(
      rows.slice(0, 3).map((row) => [row.name, Number(row.Samples)]),
      top.rows.map((row) => [row.name, row.samples]),
    );

    await page.getByLabel(/^Remove: Ran/).click();
    await page.mouse.click(...(await pointOn(lanes, 0.5, 58)));
    assert.deepEqual(await selfColumn(page), ["compress 50.0 ms"]);
  }));

test("the flame chart has each call where it ran, and zooms the shared axis", () =>
  withPage(browser, `${view.url}#cpu?view=chart`, async (page) => {
    assert.equal(await chartSelection(page, 0.1, 2), "lex 300 ms");
    assert.match(await chartSelection(page, 0.9, 1), /^emit (100|99\.0) ms$/);
    await page.keyboard.press("Enter");
    await eventually(async () => assert.match((await settingsOf(page)).zoom ?? "", /^(299|300)ms\.\./));
    await page.reload();
    await settled(page);
    assert.match(await chartSelection(page, 0.1, 1), /^emit/);

    await page.getByText("Show the whole run").click();
    await eventually(async () => assert.equal((await settingsOf(page)).zoom, undefined));
    await page.getByLabel("Thread", { exact: true }).selectOption("11");
    await settled(page);
    assert.equal(await chartSelection(page, 0.56, 1), "compress 50.0 ms");
  }));

test("folded stacks are counted in samples, and compare with a file that has times", () =>
  withPage(browser, `${view.url}#cpu?file=1&view=table`, async (page) => {
    assert.deepEqual(await selfColumn(page), ["lex 1,500", "emit 40"]);
    assert.equal(await page.getByText("Flame chart").count(), 0);

    const changes = async () => (await readTable(page, "Growth")).rows.map((row) => `${row.name} ${row.Change}`);
    await visit(page, "compare");
    assert.deepEqual(await changes(), ["lex +1,200", "emit −60", "compress −50"]);
    await page.getByLabel("After: file").selectOption("0");
    assert.deepEqual(await changes(), ["emit +100 ms", "lex −100 ms", "compress +50.0 ms"]);
  }));

test("the exported page has every view of CPU time", () => {
  holdfastText(["export", script, "--to", "html", "-o", report]);
  return withPage(browser, pathToFileURL(report).href, async (page) => {
    for (const place of [
      "overview",
      "compare",
      "compare?view=flame",
      "cpu",
      "cpu?view=paths",
      "cpu?view=function",
      "cpu?view=table",
    ]) {
      await visit(page, place);
      assert.deepEqual(await page.locator(".empty").allTextContents(), [], place);
    }
    assert.deepEqual(await selfColumn(page), ["lex 300 ms", "emit 100 ms", "compress 50.0 ms"]);
    await visit(page, "cpu?view=chart&thread=11");
    assert.equal(await chartSelection(page, 0.56, 1), "compress 50.0 ms");
  });
});
