// The viewer shows memory outside the heap by kind and by owner, and says which figures are estimates.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { assertSize, launchBrowser, readTable, settled, visit, withPage } from "../support/browser.mjs";
import { binary, holdfastJson, underWine } from "../support/command.mjs";
import { root, temporaryDirectory } from "../support/files.mjs";
import { compile, compilers } from "../support/ocaml.mjs";
import { startView } from "../support/view.mjs";

const file = join(temporaryDirectory(), "declared.holdfast");

let browser;
let view;
before(async () => {
  const sources = ["tests/record/owned/handles_stubs.c", "tests/record/owned/declared.ml"];
  const recorder = underWine ? join(root, "build/linux/holdfast") : binary;
  const program = compile(compilers[0], { sources });
  execFileSync(recorder, ["run", "-q", "-o", file, "--snapshot", "exit", "--", program], { stdio: "pipe" });
  [browser, view] = await Promise.all([launchBrowser(), startView([file])]);
});
after(() => Promise.all([browser?.close(), view?.stop()]));

test("declared memory is an estimate, and leads to its owner's paths", () =>
  withPage(browser, `${view.url}#heap?view=outside`, async (page) => {
    const [declared] = holdfastJson(["heap", file]).outside_kinds;
    const [kind] = (await readTable(page, "Kinds")).rows;
    assert.equal(kind.Kind, "declared by custom blocks");
    assertSize(kind.Held, declared.bytes);
    assertSize(kind.Precision, declared.error_bytes);

    const owners = (await readTable(page, "Owners outside the heap")).rows;
    assertSize(owners.find(({ name }) => name === "Declared.large").Outside, 40_000_000);
    await page.getByLabel("Owners outside the heap").locator("tr", { hasText: "Declared.large" }).dblclick();
    await settled(page);
    assert.match(await page.getByLabel("Found").textContent(), /and about 40\.0 MB outside the heap/);

    await visit(page, "heap?view=inspect&value=Declared.large");
    await page.getByText(/declared by custom blocks: 40\.0 MB, an estimate/).waitFor();
  }));
