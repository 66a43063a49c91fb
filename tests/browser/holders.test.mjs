// "Who holds it?" opens exactly the blocks that its row counts, in each grouping of the heap's table.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { launchBrowser, readTable, settled, visit, withPage } from "../support/browser.mjs";
import { binary, underWine } from "../support/command.mjs";
import { root, temporaryDirectory } from "../support/files.mjs";
import { haskellExample } from "../support/ghc.mjs";
import { compile, compilers } from "../support/ocaml.mjs";
import { startView } from "../support/view.mjs";

// Both sites allocate in Bytes.make, so the function alone does not tell them apart.
const SERVER = `
  let log = ref [] and pages = ref []
  let[@inline never] add_log () = log := Bytes.make 300 'l' :: !log
  let[@inline never] add_page () = pages := Bytes.make 700 'p' :: !pages
  let () = for _ = 1 to 5000 do add_log (); add_page () done`;

function record(program, ...flags) {
  const recording = join(temporaryDirectory(), "holders.holdfast");
  const recorder = underWine ? join(root, "build/linux/holdfast") : binary;
  execFileSync(recorder, ["run", "-o", recording, ...flags, "--", program], { stdio: "pipe" });
  return recording;
}

let browser;
before(async () => {
  browser = await launchBrowser();
});
after(() => browser?.close());

async function compareFigures(context, recording, groupings) {
  const view = await startView([recording]);
  context.after(() => view.stop());
  await withPage(browser, view.url, async (page) => {
    for (const by of groupings) {
      for (const index of [0, 1]) {
        await visit(page, `heap?view=table&by=${by}`);
        const { Bytes, Blocks } = (await readTable(page, "Heap")).rows[index];
        await page.locator('table[aria-label="Heap"] tbody tr:has(.code)').nth(index).click();
        await page.getByRole("link", { name: "Who holds it?" }).click();
        await settled(page);
        const shown = await page.getByLabel("Found").textContent();
        assert.ok(shown.includes(` ${Bytes} in ${Blocks} block`), `${by}, ${Bytes} in ${Blocks}: ${shown}`);
      }
    }
  });
}

test("by site and by type, where sites are estimated from samples", (context) => {
  const program = compile(compilers[0], { sources: { "server.ml": SERVER } });
  return compareFigures(context, record(program, "--rate", "1e-3", "--snapshot", "exit"), ["site", "type"]);
});

test("by mutable cell, in a Haskell heap", (context) =>
  compareFigures(context, record(haskellExample("stable-leak")), ["ref"]));
