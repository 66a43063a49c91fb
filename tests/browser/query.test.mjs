// The Query tab says what the command says, and its ids open in the inspector.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launchBrowser, readTable, settingsOf, settled, visit, withPage } from "../support/browser.mjs";
import { fixture, holdfastJson, holdfastText } from "../support/command.mjs";
import { temporaryDirectory } from "../support/files.mjs";
import { rowsOf } from "../support/sql.mjs";
import { startView } from "../support/view.mjs";

const SHOP = fixture("heap", "shop.holdfast");
const REFUSED = { expectedError: /status of 4\d\d/ };

let browser;
let view;
before(async () => {
  [browser, view] = await Promise.all([launchBrowser(), startView([SHOP])]);
});
after(() => Promise.all([browser?.close(), view?.stop()]));

const inTab = (use, options) => withPage(browser, `${view.url}#query`, use, options);
const editor = (page) => page.getByLabel("SQL", { exact: true });
const result = (page) => page.getByLabel("Result", { exact: true });

async function run(page, sql) {
  await editor(page).fill(sql);
  await page.getByRole("button", { name: "Run" }).click();
  await settled(page);
}

test("a typed query runs on the chosen snapshot, and lives in the URL", () =>
  inTab(async (page) => {
    // Outside the editor, a digit chooses a tab.
    const sql = "SELECT sum(bytes) AS total FROM blocks WHERE bytes > 1";
    const shown = async () => (await readTable(page, "Rows")).rows[0].total;
    const expected = (...flags) => rowsOf(SHOP, sql, ...flags)[0][0].toLocaleString("en-US");
    await editor(page).pressSequentially(sql);
    await page.keyboard.press("Control+Enter");
    assert.equal(await shown(), expected());
    assert.equal((await settingsOf(page)).sql, sql);

    await page.getByLabel("Snapshot", { exact: true }).selectOption("day#1");
    assert.notEqual(expected("--at", "day#1"), expected());
    assert.equal(await shown(), expected("--at", "day#1"));
    await page.reload();
    assert.equal(await shown(), expected("--at", "day#1"));

    await run(page, "SELECT 2 AS total");
    await page.goBack();
    assert.equal(await shown(), expected("--at", "day#1"));
    assert.equal(await editor(page).inputValue(), sql);
  }));

test("every example gives the command's rows", () =>
  inTab(async (page) => {
    const menu = page.getByLabel("Examples");
    const count = await menu.locator("option").count();
    assert.ok(count > 5);
    for (let index = 1; index < count; index++) {
      await menu.selectOption({ index });
      const [first] = (await readTable(page, "Rows")).rows;
      const { columns, rows } = holdfastJson(["query", SHOP, await editor(page).inputValue()]);
      assert.equal(first[columns[0]].replace("@", ""), String(rows[0][0]));
    }
    assert.match(await page.getByLabel("Tables").textContent(), /blocks.*retained_bytes.*edges.*dominated\(id\)/);
  }));

test("an id opens its block of that snapshot in the inspector, and no other number is a link", () =>
  inTab(async (page) => {
    const sql = "SELECT id AS block, bytes, dominator, type FROM blocks WHERE owner = 'Shop[0]' LIMIT 1";
    const [[id, , dominator, type]] = rowsOf(SHOP, sql, "--at", "day#1");
    await visit(page, `query?${new URLSearchParams({ sql, at: "day#1" })}`);
    assert.deepEqual(await result(page).getByRole("link").allTextContents(), [`@${id}`, `@${dominator}`]);
    await result(page).getByRole("link").first().click();
    await settled(page);
    const { view: shown, value, snapshot } = await settingsOf(page);
    assert.deepEqual([shown, value, snapshot], ["inspect", `@${id}`, "day#1"]);
    assert.ok((await page.locator("main").textContent()).includes(type));

    await page.goBack();
    await result(page).getByRole("link").last().click();
    await settled(page);
    assert.match(await page.locator("main").textContent(), /Shop\[0\]/);
  }));

test("markup stays text, and a mistake and left-out rows are explained", () =>
  inTab(async (page) => {
    const markup = "<img src=x onerror=alert(1)>";
    await run(page, `SELECT '${markup}' AS "${markup}"`);
    assert.equal((await readTable(page, "Rows")).rows[0][markup], markup);
    await run(page, "SELECT size FROM blocks");
    assert.match(await result(page).textContent(), /no such column: size/);
    await run(page, "SELECT 1 FROM blocks, roots");
    assert.match(await result(page).textContent(), /The first 1,000 rows\. There are more/);
  }, REFUSED));

test("an exported page has no such tab", () => {
  const report = join(temporaryDirectory(), "report.html");
  holdfastText(["export", SHOP, "--to", "html", "-o", report]);
  return withPage(browser, pathToFileURL(report).href, async (page) => {
    const tabs = await page.getByLabel("Tabs").getByRole("link").allTextContents();
    assert.deepEqual([tabs.includes("Heap"), tabs.includes("Query")], [true, false]);
  });
});

test("the server stops a query that would never end", () =>
  inTab(async (page) => {
    await run(page, "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x FROM n) SELECT count(*) FROM n");
    assert.match(await result(page).textContent(), /the query was stopped after 10\.0 s/);
  }, REFUSED));
