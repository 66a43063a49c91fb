// The first screen, of files that are at hand. tests/record/explain.test.mjs records its own.
import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertRefused, fixture, holdfastJson, holdfastText, underWine } from "../support/command.mjs";
import { temporaryDirectory } from "../support/files.mjs";
import { assertFits, assertNextAnswersAbout, nextCommands } from "../support/first_screen.mjs";

const shop = fixture("heap", "shop.holdfast");
const trace = fixture("memtrace", "domains-v3-5.3.ctf.zst");
const noShell = { skip: underWine && "its commands are quoted for Windows" };

test("the owners and the account are those of heap --by owner, at every snapshot", () => {
  for (const { moment } of holdfastJson(["info", shop]).snapshots) {
    const { summary, owners, account } = holdfastJson(["explain", shop, "--at", moment, "--limit", "3"]);
    const heap = holdfastJson(["heap", shop, "--by", "owner", "--at", moment, "--limit", "3"]);
    assert.deepEqual([owners, account], [heap.rows, heap.account]);
    const text = holdfastText(["explain", shop, "--at", moment, "--limit", "3"]);
    for (const sentence of summary) assert.ok(text.replaceAll("\n", " ").includes(sentence), sentence);
    assert.match(text, /^ {2}OWNER +BYTES +% +ALONE +WHAT$/m);
    assertFits(text);
  }
});

test("Next: answers about the first row of the same snapshot, whatever the file is called", noShell, () => {
  const awkward = join(temporaryDirectory(), "it's $HOME\\.holdfast");
  copyFileSync(shop, awkward);
  for (const { moment } of holdfastJson(["info", shop]).snapshots) {
    const { owners, outside, snapshot } = holdfastJson(["explain", awkward, "--at", moment]);
    const text = holdfastText(["explain", awkward, "--at", moment]);
    const [first] = /^ {2}OWNER +(\w+)/m.exec(text)[1] === "OUTSIDE" ? outside : owners;
    assert.deepEqual(assertNextAnswersAbout(first, text).snapshot, snapshot);
    assert.deepEqual(nextCommands(text).at(-1), ["view", awkward]);
  }
});

test("without a snapshot, the samples that are live stand in", noShell, () => {
  for (const at of ["peak", "end"]) {
    const { summary, owners, live } = holdfastJson(["explain", trace, "--at", at]);
    const top = holdfastJson(["top", trace, "--at", at, "--limit", "8"]);
    assert.deepEqual([owners, live.rows], [[], top.rows]);
    assert.match(summary[0], new RegExp(`^Live at the ${at}`));
    const text = holdfastText(["explain", trace, "--at", at]);
    assertFits(text);
    assert.equal(holdfastJson(nextCommands(text)[0]).total_samples, top.total_samples);
  }
});

test("names that are too long for their columns are whole, and within 100 columns", () => {
  const names = [30, 60, 75, 97].map((length) => `f${length}`.padEnd(length, "x"));
  const input = names.map((name, index) => `main;${name};Stdlib.concat${index} 9\nmain;${name} 5\n`).join("");
  const text = holdfastText(["explain", "-"], { input });
  assertFits(text);
  for (const name of names) assert.equal(text.split(/\s+/).filter((word) => word === name).length, 2, text);
});

test("a moment that the file lacks is refused", () => {
  assertRefused(["explain", shop, "--at", "nowhere"], 1, /no mark named "nowhere"/);
  assertRefused(["explain", trace, "--at", "nowhere"], 1, /no mark named "nowhere"/);
});
