// The Heap tab opens on owners, and says of them what the commands say.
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
const recording = join(directory, "shop.holdfast");
const rowsOf = (...flags) => holdfastJson(["heap", recording, ...flags]).rows;

let browser;
let view;
before(async () => {
  const program = compile(compilers[0], { sources: ["tests/record/owners/shop.ml"] });
  const recorder = underWine ? join(root, "build/linux/holdfast") : binary;
  execFileSync(recorder, ["run", "-o", recording, "--snapshot", "exit", "--", program, "0"], { stdio: "pipe" });
  [browser, view] = await Promise.all([launchBrowser(), startView([recording])]);
});
after(() => Promise.all([browser?.close(), view?.stop()]));

async function assertOwners(page, expected) {
  const { rows } = await readTable(page, "Owners");
  for (const [index, owner] of expected.slice(0, 4).entries()) {
    assert.equal(rows[index].name, owner.name);
    assertSize(rows[index].Owns, owner.bytes);
    assertSize(rows[index].Alone, owner.exclusive_bytes);
    assertSize(rows[index].Reaches, owner.reachable_bytes);
  }
}

const selectedOwner = (page) => page.getByLabel("Owner", { exact: true }).textContent();

async function browse(page) {
  const owners = rowsOf("--by", "owner");
  await assertOwners(page, owners);
  assert.ok((await selectedOwner(page)).startsWith(owners[0].name));
  assert.ok((await selectedOwner(page)).includes(owners[0].what));
  assert.deepEqual(
    await page.getByLabel("Also held by").locator(".code").allTextContents(),
    owners[0].also_held_by.map(({ name }) => name),
  );
  await visit(page, `heap?${new URLSearchParams({ owner: owners[2].selector })}`);
  assert.ok((await selectedOwner(page)).startsWith(owners[2].name));
}

test("the tab opens on the largest owner, and a link on its own", () => withPage(browser, `${view.url}#heap`, browse));

test("the same in the exported page", () => {
  const report = join(directory, "report.html");
  holdfastText(["export", recording, "--to", "html", "-o", report]);
  return withPage(browser, `${pathToFileURL(report).href}#heap`, browse);
});

test("an owner leads to its blocks by type, and can be demoted", () =>
  withPage(browser, `${view.url}#heap`, async (page) => {
    const [largest] = rowsOf("--by", "owner");
    await page.getByRole("link", { name: "By type" }).click();
    const { rows, foot } = await readTable(page, "Heap");
    assert.equal(rows[0].name, rowsOf("--under", largest.selector, "--by", "type")[0].name);
    assertSize(foot.at(-1).Bytes, largest.bytes);

    await page.goBack();
    await settled(page);
    await page.getByRole("link", { name: "Demote" }).click();
    const demoted = rowsOf("--by", "owner", "--demote", largest.roots[0].name);
    assert.notEqual(demoted[0].name, largest.name);
    await assertOwners(page, demoted);
    await page.getByRole("button", { name: /^Remove: Demoted/ }).click();
    await assertOwners(page, [largest]);
  }));
