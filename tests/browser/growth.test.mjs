// The Waste view and the entries of the Compare tab say what the commands say, and lead to the inspector.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { assertSize, launchBrowser, readTable, settingsOf, settled, withPage } from "../support/browser.mjs";
import { binary, holdfastJson, underWine } from "../support/command.mjs";
import { root, temporaryDirectory } from "../support/files.mjs";
import { compile, compilers } from "../support/ocaml.mjs";
import { startView } from "../support/view.mjs";

const MARKUP = "<img src=x onerror=alert(1)>";
const source = `
  let table : (string, string list) Hashtbl.t = Hashtbl.create 16
  let weak : string Weak.t = Weak.create 400
  let add key count = Hashtbl.replace table key (List.init count (fun _ -> Sys.opaque_identity "${MARKUP}" ^ "!"))
  let () = add "${MARKUP}" (int_of_string Sys.argv.(1)); add "other" 10; Weak.set weak 0 (Some "constant")`;

const directory = temporaryDirectory();
const files = [100, 1000].map((count) => join(directory, `${count}.holdfast`));

let browser;
let view;
before(async () => {
  const program = compile(compilers[0], { sources: { "main.ml": source } });
  const recorder = underWine ? join(root, "build/linux/holdfast") : binary;
  for (const [index, count] of ["100", "1000"].entries()) {
    const flags = ["-o", files[index], "--contents", "--rate", "1", "--snapshot", "exit"];
    execFileSync(recorder, ["run", ...flags, "--", program, count], { stdio: "pipe" });
  }
  [browser, view] = await Promise.all([launchBrowser(), startView(files)]);
});
after(() => Promise.all([browser?.close(), view?.stop()]));

async function assertOpens(page, label, id) {
  await page.locator(`table[aria-label="${label}"]`).getByRole("link").first().click();
  await settled(page);
  const { view: shown, value, file } = await settingsOf(page);
  assert.deepEqual([shown, value, file], ["inspect", `@${id}`, "1"]);
  assert.ok((await page.locator("main").textContent()).includes(MARKUP));
}

test("waste has its owner, its site, its strings and its weak tables", () =>
  withPage(browser, `${view.url}#heap?file=1&view=waste`, async (page) => {
    const [finding] = holdfastJson(["waste", files[1]]).kinds[0].findings;
    const [row] = (await readTable(page, "duplicate strings")).rows;
    assert.deepEqual([row.name, row.Count], ["Main.table", "1,009"]);
    assert.match(row["Allocated by"], /main\.ml:4/);
    assertSize(row.Wasted, finding.bytes);
    const [string] = (await readTable(page, "Most duplicated strings")).rows;
    assert.deepEqual([string.name, string.Copies], [`"${MARKUP}!"`, "1,009"]);
    const [weak] = (await readTable(page, "weak arrays")).rows;
    assert.deepEqual([weak.name, weak.Slots, weak["In use"]], ["Main.weak", "400", "1"]);
    await assertOpens(page, "duplicate strings", finding.id);
  }));

test("a comparison names the entry that grew, which opens in the new file", () =>
  withPage(browser, `${view.url}#compare?of=snapshots`, async (page) => {
    const [entry] = holdfastJson(["diff", ...files]).containers[0].entries;
    const { rows } = await readTable(page, "Entries of Main.table");
    assert.deepEqual(
      rows.map((row) => [row.name.split(" -> ")[0], row.Change]),
      [[`"${MARKUP}"`, "grew"]],
    );
    assertSize(rows[0].Before, 100 * (24 + 40));
    assertSize(rows[0].After, 1000 * (24 + 40));
    await assertOpens(page, "Entries of Main.table", entry.id);
  }));
