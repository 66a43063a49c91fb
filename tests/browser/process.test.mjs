// The viewer shows the parts of a process that a leak in C has made large, as the commands do.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { assertSize, countColours, launchBrowser, readTable, visit, withPage } from "../support/browser.mjs";
import { binary, holdfastJson, underWine } from "../support/command.mjs";
import { root, temporaryDirectory } from "../support/files.mjs";
import { compile, compilers } from "../support/ocaml.mjs";
import { startView } from "../support/view.mjs";

const sources = ["tests/record/process/sizes_stubs.c", "tests/record/process/sizes.ml"];
const [lost, grown] = ["lost", "grown"].map((name) => join(temporaryDirectory(), `${name}.holdfast`));
const ofC = (rows) => rows.find(({ name }) => name === "allocated by C");

let browser;
let views;
before(async () => {
  const recorder = underWine ? join(root, "build/linux/holdfast") : binary;
  const program = compile(compilers[0], { sources, packages: ["unix"] });
  const lines = readFileSync(join(root, sources[1]), "utf8").split("\n");
  const places = lines.flatMap((line, index) => (/"(before|after) "/.test(line) ? [`sizes.ml:${index + 1}`] : []));
  const record = (...args) => execFileSync(recorder, ["run", "-q", "--names", "off", ...args], { stdio: "pipe" });
  record("-o", lost, "--", program, "lose");
  record("-o", grown, ...places.flatMap((place) => ["--snapshot", place]), "--", program, "grow");
  [browser, ...views] = await Promise.all([launchBrowser(), startView([lost]), startView([grown])]);
});
after(() => Promise.all([browser?.close(), ...(views ?? []).map((view) => view.stop())]));

test("the overview starts with C's part, and charts its growth", () =>
  withPage(browser, views[0].url, async (page) => {
    const { resident_peak, at_snapshot, summary } = holdfastJson(["explain", lost]);
    const [first] = (await readTable(page, "Resident parts")).rows;
    assert.equal(first.name, "allocated by C");
    assertSize(first.Bytes, ofC(resident_peak.parts).bytes);
    const shown = await page.getByLabel("Summary").textContent();
    for (const sentence of summary) assert.ok(shown.includes(sentence), sentence);

    const growth = ofC(holdfastJson(["memory/parts", lost]).change.parts);
    const row = ofC((await readTable(page, "Parts over time")).rows);
    assertSize(row.Change, growth.delta_bytes);
    assertSize(row.Rate, growth.bytes_per_second);
    const chart = page.locator('.time-chart:has([aria-label="Resident size by part"]) > canvas');
    assert.ok((await countColours(chart.first())) >= 2);

    await visit(page, "heap?view=account");
    assertSize((await readTable(page, "Resident parts")).foot.at(-1).Bytes, at_snapshot.resident_bytes);
  }));

test("a comparison has each part's growth and rate", () =>
  withPage(browser, `${views[1].url}#compare?of=snapshots`, async (page) => {
    const { process: change } = holdfastJson(["diff", grown]);
    const { rows, foot } = await readTable(page, "Parts over time");
    assertSize(ofC(rows).Change, ofC(change.parts).delta_bytes);
    assertSize(ofC(rows).Rate, ofC(change.parts).bytes_per_second);
    assertSize(foot.at(-1).Change, change.delta_bytes);
  }));
