// The inspector leads from a folded row down to single values, and back up through referrers.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { assertSize, launchBrowser, readTable, settled, visit, withPage } from "../support/browser.mjs";
import { binary, holdfastJson, holdfastText, underWine } from "../support/command.mjs";
import { root, temporaryDirectory } from "../support/files.mjs";
import { compile, compilers } from "../support/ocaml.mjs";
import { startView } from "../support/view.mjs";

const directory = temporaryDirectory();
const [plain, full] = ["plain", "full"].map((name) => join(directory, `${name}.holdfast`));

let browser;
let view;
before(async () => {
  const program = compile(compilers[0], { sources: ["tests/record/inspect/main.ml"], flags: ["-bin-annot"] });
  const recorder = underWine ? join(root, "build/linux/holdfast") : binary;
  const options = { stdio: "pipe", env: compilers[0].envWithTypeReader };
  execFileSync(recorder, ["run", "-o", plain, "--rate", "0", "--snapshot", "exit", "--", program], options);
  execFileSync(
    recorder,
    ["run", "-o", full, "--rate", "0", "--snapshot", "exit", "--contents", "--", program],
    options,
  );
  [browser, view] = await Promise.all([launchBrowser(), startView([plain, full])]);
});
after(() => Promise.all([browser?.close(), view?.stop()]));

async function click(page, locator) {
  await locator.click();
  await settled(page);
}

const inspectButton = (page) => page.getByRole("link", { name: "Inspect", exact: true });
const firstEntry = (page) => page.getByLabel("Entries").locator("tbody tr").first();
const pathOf = (page) => page.getByLabel("Path", { exact: true }).textContent();

test("without contents, the large entry comes first by its size", () =>
  withPage(browser, `${view.url}#heap`, async (page) => {
    await click(page, inspectButton(page));
    const { rows, foot } = await readTable(page, "Entries");
    const { entries, rest } = holdfastJson(["inspect", plain, "Main.sessions", "--limit", "100"]);
    assert.deepEqual([rows[0].Block, rows[0].Key], [`@${entries[0].id}`, undefined]);
    assertSize(rows[0].Retains, entries[0].bytes);
    assertSize(foot[0].Retains, rest.bytes);
    assert.equal(await page.getByLabel("Sizes").locator("li").count(), 2);

    await click(page, page.getByRole("link", { name: "Smaller" }));
    const [next] = holdfastJson(["inspect", plain, "Main.sessions", "--offset", "100"]).entries;
    assert.equal((await readTable(page, "Entries")).rows[0].Block, `@${next.id}`);
  }));

test("with contents it has its name, and leads down to a string and back up", () =>
  withPage(browser, `${view.url}#heap?file=1&view=inspect`, async (page) => {
    assert.equal((await readTable(page, "Entries")).rows[0].Key, '"crawler-bot"');
    for (let depth = 0; depth < 3; depth++) await click(page, firstEntry(page));
    assert.equal(await pathOf(page), 'Main.sessions["crawler-bot"].visits[0]');
    assert.match(await page.getByLabel("Value", { exact: true }).textContent(), /^"s+"\.\.\. \(304 bytes\)$/);

    for (let depth = 0; depth < 2; depth++) await click(page, page.getByLabel("Referrers").getByRole("link").first());
    assert.equal(await pathOf(page), 'Main.sessions["crawler-bot"]');
    await click(page, page.getByLabel("Path", { exact: true }).getByRole("link").first());
    assert.equal(await pathOf(page), "Main.sessions");
  }));

test("a folded row and a table's row open as their blocks", () =>
  withPage(browser, `${view.url}#heap`, async (page) => {
    const [path] = holdfastJson(["heap/holders", plain, "type:Main.session"]).paths;
    const [{ id }] = holdfastJson(["inspect", plain, "Main.sessions"]).entries;
    for (const place of [`view=holders&picked=${path.steps.at(-1).id}`, "view=why&pattern=type:Main.session"]) {
      await visit(page, `heap?${place}`);
      await click(page, inspectButton(page));
      assert.equal((await readTable(page, "Entries")).rows[0].Block, `@${id}`);
    }
  }));

test("contents stay text", () =>
  withPage(browser, `${view.url}#heap?file=1&view=inspect&value=Main.hostile`, async (page) => {
    assert.match((await readTable(page, "Entries")).rows[0].Value, /<img src=x onerror=alert\(1\)>/);
    assert.equal(await page.locator("img").count(), 0);
  }));

test("an exported page does not offer it", () => {
  const report = join(directory, "report.html");
  holdfastText(["export", plain, "--to", "html", "-o", report]);
  return withPage(browser, `${pathToFileURL(report).href}#heap`, async (page) => {
    assert.equal((await readTable(page, "Owners")).rows[0].name, "Main.sessions");
    assert.equal(await page.getByText(/^Inspect/).count(), 0);
  });
});
