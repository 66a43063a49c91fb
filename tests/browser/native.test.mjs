// C's memory in the viewer and in the exported page.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { assertSize, launchBrowser, readTable, settled, visit, withPage } from "../support/browser.mjs";
import { holdfastJson, holdfastText } from "../support/command.mjs";
import { temporaryDirectory } from "../support/files.mjs";
import { nativeBytes, nativeRecording } from "../support/native.mjs";
import { startView } from "../support/view.mjs";

let browser;
let view;

before(async () => {
  [browser, view] = await Promise.all([launchBrowser(), startView([nativeRecording])]);
});
after(() => Promise.all([browser?.close(), view?.stop()]));

async function assertSwitches(page) {
  const selected = async () => {
    await settled(page);
    return page.getByLabel("Selected").textContent();
  };
  assertSize(await selected(), holdfastJson(["total", nativeRecording, "--at", "peak"]).total_bytes);
  await page.getByText("C's memory", { exact: true }).click();
  assertSize(await selected(), nativeBytes(nativeRecording, "--at", "peak"));
  assert.match(JSON.stringify((await readTable(page, "Sites")).rows[0]), /lose/);
}

test("the switch shows C's memory, with its own peak and chart, and follows to Compare", () =>
  withPage(browser, `${view.url}#allocations?view=table&at=peak`, async (page) => {
    await assertSwitches(page);
    const chart = async (query) => (await page.request.get(new URL(`api/memory?${query}`, view.url).href)).json();
    const [own, native] = [await chart("points=50"), await chart("points=50&heap=native")];
    assert.equal(native.sites[0].name, "lose");
    assert.ok(!own.sites.some(({ name }) => name === "lose"));

    await visit(page, "compare?heap=native&of=allocations&from=0s&to=end");
    assert.match(await page.locator("main").textContent(), /lose/);
  }));

test("the exported page has it too", () => {
  const path = join(temporaryDirectory(), "page.html");
  holdfastText(["export", nativeRecording, "--to", "html", "-o", path]);
  return withPage(browser, `${pathToFileURL(path)}#allocations?view=table&at=peak`, assertSwitches);
});
