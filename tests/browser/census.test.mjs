// The viewer on a GHC heap profile, which has censuses and no allocations.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { assertSize, countColours, launchBrowser, readTable, visit, withPage } from "../support/browser.mjs";
import { fixture, holdfastJson, holdfastText } from "../support/command.mjs";
import { temporaryDirectory } from "../support/files.mjs";
import { startView } from "../support/view.mjs";

const profile = fixture("ghc/leak-hc.hp");
let browser;

before(async () => {
  browser = await launchBrowser();
});
after(() => browser?.close());

async function assertCensuses(page) {
  assert.ok((await countColours(page.locator(".time-chart > canvas").first())) >= 1);
  assert.doesNotMatch(await page.getByLabel("Summary").textContent(), /In all/);
  for (const at of ["peak", "end"]) {
    await visit(page, `allocations?view=table&at=${at}&size=1kB..`);
    const [first] = holdfastJson(["top", profile, "--at", at]).rows;
    const [shown] = (await readTable(page, "Sites")).rows;
    assert.equal(shown.name, first.name);
    assertSize(shown.Self, first.bytes);
    assert.match(await page.getByLabel("Selected").textContent(), /exactly$/);
  }
  for (const place of ["allocations", "allocations?view=function", "compare"]) {
    await visit(page, place);
    assert.deepEqual(await page.locator(".empty").allTextContents(), [], place);
  }
}

test("censuses feed the chart, the tables and the comparison, and filters on blocks are set aside", async () => {
  const view = await startView([profile]);
  await withPage(browser, view.url, assertCensuses).finally(view.stop);
});

test("and those of the exported page", () => {
  const report = join(temporaryDirectory(), "report.html");
  holdfastText(["export", profile, "--to", "html", "-o", report]);
  return withPage(browser, pathToFileURL(report).href, assertCensuses);
});
