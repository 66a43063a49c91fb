// Each link, bar and button opens what it counts, also with several processes and files.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import {
  assertSize,
  launchBrowser,
  pointOn,
  readTable,
  settingsOf,
  settled,
  visit,
  withPage,
} from "../support/browser.mjs";
import { binary, fixture, holdfastJson, holdfastText, underWine } from "../support/command.mjs";
import { root, temporaryDirectory } from "../support/files.mjs";
import { compile, compilers } from "../support/ocaml.mjs";
import { startView } from "../support/view.mjs";

// It leaks for the first half of its work, and then only churns.
const SERVER = `
  let log = ref []
  let[@inline never] add_log () = log := Bytes.create 2000 :: !log
  let[@inline never] churn () = for _ = 1 to 3000 do ignore (Sys.opaque_identity (Bytes.create 200)) done
  let serve leaks = for turn = 1 to 10_000 do churn (); if turn <= leaks then add_log () done
  let () = match Sys.argv with
    | [| self; "launch" |] -> log := [ Bytes.create 30_000_000 ]; Unix.execv self [| self; "2000" |]
    | _ -> serve (int_of_string Sys.argv.(1))`;

function record(command, ...flags) {
  const recording = join(temporaryDirectory(), "answers.holdfast");
  const recorder = underWine ? join(root, "build/linux/holdfast") : binary;
  execFileSync(recorder, ["run", "-o", recording, "--names", "off", ...flags, "--", ...command], { stdio: "pipe" });
  return recording;
}

const server = compile(compilers[0], { sources: { "server.ml": SERVER }, packages: ["unix"] });
const RATE = ["--rate", "3e-5"];
const [leaky, fixed, launched] = ["5000", "0", "launch"].map((mode) => record([server, mode], ...RATE));
let browser;
before(async () => {
  browser = await launchBrowser();
});
after(() => browser?.close());

async function inViewer(args, place, use, { env, ...options } = {}) {
  const view = await startView(args, { env });
  try {
    await withPage(browser, `${view.url}#${place}`, use, options);
  } finally {
    await view.stop();
  }
}

async function click(page, locator) {
  await locator.click();
  await settled(page);
}
const selected = async (page) => (await page.getByLabel("Selected").textContent()).match(/[+−]?[\d.]+ [kMG]?B/)[0];
const tab = (page, name) => click(page, page.getByLabel("Tabs").getByText(name));

test("each part of each bar of the lifetimes opens the figure that it shows", () =>
  inViewer([leaky], "allocations?view=lifetimes", async (page) => {
    const parts = await page
      .locator(".histogram a")
      .evaluateAll((links) => links.map((link) => [link.textContent, link.hash, link.title]));
    assert.ok(["Never", "Collected"].every((fate) => parts.some(([, , title]) => title.startsWith(fate))));
    for (const [figure, link, title] of parts) {
      await visit(page, link);
      assert.equal(await selected(page), figure, title);
    }
  }));

// The rate gives the leak hundreds of samples, so that its rise stands out from their error.
test("a leak is found although the run ends flat", () =>
  inViewer([record([server, "5000"], "--rate", "2e-4", "--snapshot", "none")], "overview", async (page) => {
    assert.match(await page.locator('[data-topic="growth"]').textContent(), /Server\.add_log.* grow/);
  }));

test("a misspelt name gets a suggestion", () =>
  inViewer([leaky], "heap?view=why&pattern=Server.add_lgo", async (page) => {
    await click(page, page.getByRole("link", { name: "Server.add_log" }));
    assert.match(await page.getByLabel("Paths").textContent(), /Server\.log/);
  }));

test("Compare goes from old to new whichever file is shown, and a row opens the side that has it", () =>
  inViewer([leaky, fixed], "compare", async (page) => {
    const change = await selected(page);
    assert.match(change, /^−/);
    await click(page, page.locator('table[aria-label="Growth"] tbody tr', { hasText: "add_log" }));
    assert.equal((await settingsOf(page)).file, undefined);
    await visit(page, "allocations?file=1");
    await tab(page, "Compare");
    assert.equal(await selected(page), change);
    await click(page, page.getByRole("button", { name: /Filters/ }));
    await page.getByLabel("Outside function").fill("add_log|churn");
    await page.keyboard.press("Enter");
    assert.ok((await readTable(page, "Growth")).rows.every(({ name }) => !name.includes("add_log")));
  }));

test("a program that replaced another under one pid is chosen alone, with its own peak and snapshot", () =>
  inViewer([launched], "allocations?view=table&filters=open", async (page) => {
    const { processes, snapshots } = holdfastJson(["info", launched]);
    assert.deepEqual(
      processes.map(({ selector }) => selector),
      [1, 2].map((number) => `${processes[0].pid}#${number}`),
    );
    const { selector } = processes[1];
    await page.getByLabel("Process", { exact: true }).selectOption(selector);
    await settled(page);
    assertSize(await selected(page), holdfastJson(["top", launched, "--process", selector]).total_bytes);
    await click(page, page.locator('table[aria-label="Sites"] tbody tr', { hasText: "add_log" }));
    await click(page, page.getByRole("link", { name: "Who holds it?" }));
    assertSize(await selected(page), snapshots.find(({ process }) => process === selector).total_bytes);
    assert.match(await page.getByLabel("Paths").textContent(), /Server\.log/);

    await visit(page, "heap");
    const menu = page.getByRole("combobox", { name: "Snapshot" });
    assert.ok((await menu.locator("option").allTextContents()).every((label) => label.includes(" of program.exe ")));
    const { moment, total_bytes } = snapshots.find(({ process }) => process === selector);
    await menu.selectOption(moment);
    await tab(page, "Details");
    await tab(page, "Heap");
    assertSize(await selected(page), total_bytes);
  }));

test("the function whose buffers live on in slices leads to their holder", () =>
  inViewer(
    [record([compile(compilers[0], { sources: ["examples/slice.ml"] })])],
    "allocations?view=table",
    async (page) => {
      await click(page, page.locator('table[aria-label="Sites"] tbody tr:has(.code)').first());
      await click(page, page.getByRole("link", { name: "Who holds it?" }));
      assert.match(await page.getByLabel("Paths").textContent(), /Slice\.headers/);
    },
  ));

test("a bookmark of a zoomed flame graph outlasts the server", async () => {
  const env = { HOLDFAST_VIEW_TOKEN: "0123456789abcdef".repeat(2) };
  const trace = fixture("memtrace/rate1-5.3.ctf");
  const seen = [];
  const note = async (page) => seen.push([new URL(page.url()), await page.locator("footer").textContent()]);
  await inViewer(
    [trace],
    "allocations?direction=callers",
    async (page) => {
      await page.mouse.dblclick(
        ...(await pointOn(page.getByRole("region", { name: "Flame graph" }).locator("canvas"), 0.02, 30)),
      );
      await settled(page);
      await note(page);
    },
    { env },
  );
  const [[bookmark, footer]] = seen;
  assert.match(bookmark.hash, /node=\d+/);
  await inViewer([trace], bookmark.hash.slice(1), note, { env });
  assert.deepEqual([seen[1][0].pathname, seen[1][1]], [bookmark.pathname, footer]);
});

test("the shares of a table add up as printed, and Shift-arrows extend a range both ways", () =>
  inViewer([fixture("memtrace/rate1-5.3.ctf")], "allocations?view=table&by=line", async (page) => {
    await visit(page, "overview");
    const { rows, foot } = await readTable(page, "Allocated in the whole run");
    assert.equal(
      [...rows, foot[0]].reduce((sum, { Share }) => sum + Math.round(10 * Number.parseFloat(Share)), 0),
      1000,
    );

    const { duration_us } = holdfastJson(["info", fixture("memtrace/rate1-5.3.ctf")]).allocations;
    const [from, to] = [0.4, 0.5].map((part) => Math.round(duration_us * part));
    await visit(page, `overview?allocated=${from}us..${to}us`);
    await page.locator(".time-chart [tabindex]").first().focus();
    for (const key of ["Shift+ArrowLeft", "Shift+ArrowRight"]) {
      await page.keyboard.press(key);
      await settled(page);
    }
    const [start, end] = (await settingsOf(page)).allocated.split("..").map((time) => 1000 * Number.parseFloat(time));
    assert.ok(start < from && end > to, `${start}..${end}`);
  }));

test("the source view doubts a file that was edited, and refuses another's of the same name", async () => {
  const sources = temporaryDirectory();
  const folded = join(sources, "stacks.folded");
  writeFileSync(folded, "main;run (util.ml:1) 5\nmain;parse (lib/util.ml:1) 3\n");
  writeFileSync(join(sources, "util.ml"), "let run () = ()\n");
  const twins = await startView([folded, "--source", sources]);
  const [own, other] = await Promise.all(
    ["util.ml", "lib/util.ml"].map((name) => twins.api("source", { cpu: 1, name })),
  );
  mkdirSync(join(sources, "lib"));
  writeFileSync(join(sources, "lib/util.ml"), "let parse () = ()\n");
  const found = await twins.api("source", { cpu: 1, name: "lib/util.ml" });
  await twins.stop();
  assert.deepEqual([own.text, other.text, found.text], [["let run () = ()"], null, ["let parse () = ()"]]);

  writeFileSync(join(sources, "server.ml"), SERVER);
  await inViewer([leaky, "--source", sources], "allocations?view=source", async (page) => {
    assert.match(await page.locator(".notice").textContent(), /changed after the recording began/);
    utimesSync(join(sources, "server.ml"), 1e9, 1e9);
    await page.reload();
    await settled(page);
    assert.equal(await page.locator(".notice").count(), 0);
  });
});

test("a damaged snapshot costs the summary only its owners", async () => {
  const damaged = join(temporaryDirectory(), "damaged.holdfast");
  const bytes = readFileSync(leaky);
  const broken = (at) => {
    writeFileSync(damaged, Buffer.from(bytes).fill(bytes[at] ^ 1, at, at + 1));
    const { snapshots, warnings } = holdfastJson(["info", damaged]);
    return snapshots.length === 1 && warnings.length === 0 && holdfastJson(["explain", damaged]).owners.length === 0;
  };
  assert.ok(Array.from({ length: 40 }, (_, step) => bytes.length - 1000 * (step + 1)).some(broken));
  await inViewer([damaged], "overview", async (page) => {
    assert.match(await page.getByLabel("Summary").textContent(), /Live memory peaks at.*Server\./);
    assert.match(await page.getByRole("alert").textContent(), /snapshot/);
  });
});

test("an exported page answers every link and row of its Overview", async () => {
  for (const input of [
    leaky,
    fixture("heap/shop.holdfast"),
    fixture("recording/version-1.holdfast"),
    fixture("ghc/fib.prof"),
  ]) {
    const path = join(temporaryDirectory(), "page.html");
    holdfastText(["export", input, "--to", "html", "-o", path]);
    await withPage(browser, pathToFileURL(path).href, async (page) => {
      const targets = page.locator("main a[href], main tr.clickable");
      const count = await targets.count();
      assert.ok(count > 2);
      for (let index = 0; index < count; index++) {
        await click(page, targets.nth(index));
        assert.doesNotMatch(await page.locator("main").textContent(), /was left out/, `${input}: ${page.url()}`);
        await visit(page, "overview");
      }
    });
  }
});
