// A damaged trace with a function named <script>, served and exported.
import assert from "node:assert/strict";
import { statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import {
  assertSize,
  countColours,
  launchBrowser,
  pointOn,
  readTable,
  settled,
  visit,
  withPage,
} from "../support/browser.mjs";
import { holdfastJson, holdfastText } from "../support/command.mjs";
import { temporaryDirectory } from "../support/files.mjs";
import { renamedTrace } from "../support/renamed_trace.mjs";
import { startView } from "../support/view.mjs";

const PLAIN_NAME = "CamlinternalFormat.make_int_padding_precision.(fun)";
const MARKUP_NAME = "</script><script>alert(1)</script><img src=x>".padEnd(PLAIN_NAME.length, "_");

const directory = temporaryDirectory();
const trace = renamedTrace({ [PLAIN_NAME]: MARKUP_NAME });
let browser;

before(async () => {
  truncateSync(trace, statSync(trace).size - 100);
  browser = await launchBrowser();
});
after(() => browser?.close());

const PLACES = [
  "overview",
  "allocations",
  "allocations?direction=callers&at=peak",
  "allocations?view=table&by=line&at=end",
  "allocations?view=paths",
  "allocations?view=function",
  "allocations?view=lifetimes",
  "allocations?view=source",
  "compare",
  "compare?view=flame",
  "details",
];

async function assertWholeViewer(page) {
  const top = holdfastJson(["top", trace]);
  assert.ok((await page.getByRole("alert").textContent()).includes(top.warnings[0]));
  assert.ok((await countColours(page.locator(".time-chart > canvas").first())) >= 4);
  for (const place of PLACES) {
    await visit(page, place);
    assert.deepEqual(await page.locator(".empty").allTextContents(), [], place);
  }

  await visit(page, "allocations?view=table");
  const { rows, foot } = await readTable(page, "Sites");
  assertSize(foot.at(-1).Self, top.total_bytes);
  assertSize(
    rows.find(({ name }) => name === MARKUP_NAME).Self,
    top.rows.find(({ name }) => name === MARKUP_NAME).bytes,
  );
  await page.getByText(MARKUP_NAME).dblclick();
  await settled(page);
  assert.equal(await page.locator(".middle-function .code").textContent(), MARKUP_NAME);

  await visit(page, "allocations?direction=callers");
  const rank = top.rows.findIndex(({ name }) => name === MARKUP_NAME);
  const percentBefore = top.rows.slice(0, rank).reduce((sum, { percent }) => sum + percent, 0);
  await page.mouse.dblclick(
    ...(await pointOn(page.locator('canvas[aria-label="Flame graph"]'), percentBefore / 100 + 0.01, 30)),
  );
  await page.getByText("Zoom out").waitFor();
  assert.equal(await page.getByRole("tooltip").locator(".code").textContent(), MARKUP_NAME);
  assert.equal(await page.locator("#app :is(script, img)").count(), 0);
}

test("the served page shows the warning, and keeps the name as text", async () => {
  const view = await startView([trace]);
  await withPage(browser, view.url, assertWholeViewer).finally(view.stop);
});

test("the exported page does the same from disk, and says what it left out", async () => {
  const report = join(directory, "report.html");
  holdfastText(["export", trace, "--to", "html", "-o", report]);
  await withPage(browser, pathToFileURL(report).href, async (page) => {
    await assertWholeViewer(page);
    await visit(page, "allocations?focus=Buffer");
    await page.getByText("This was left out of the exported page").waitFor();
    await page.getByText("see what was left out").click();
    assert.match(await page.getByLabel("Left out of this page").textContent(), /filters/);
  });
});
