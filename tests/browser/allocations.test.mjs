// The viewer on memtrace traces: its figures beside the commands', and its controls.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { after, before, test } from "node:test";
import {
  assertSize,
  countColours,
  dragAcross,
  eventually,
  launchBrowser,
  pointOn,
  readTable,
  settingsOf,
  settled,
  visit,
  withPage,
} from "../support/browser.mjs";
import { fixture, holdfastJson, spelt } from "../support/command.mjs";
import { temporaryDirectory } from "../support/files.mjs";
import { startView } from "../support/view.mjs";

const trace = fixture("memtrace/external-custom-4.14.ctf");
const otherTrace = fixture("memtrace/rate1-5.3.ctf");
const [hottestLine] = holdfastJson(["top", trace, "--by", "line", "--focus", "Ext_main.small"]).rows.filter(
  ({ file }) => file.includes("ext_main"),
);
let browser;
let view;

before(async () => {
  const sources = temporaryDirectory();
  const lines = Array.from({ length: 200 }, (_, index) => `let line_${index + 1} = "<b>"`);
  writeFileSync(join(sources, basename(hottestLine.file)), lines.join("\n"));
  [browser, view] = await Promise.all([launchBrowser(), startView([trace, otherTrace, "--source", sources])]);
});
after(() => Promise.all([browser?.close(), view?.stop()]));

const inViewer = (place, use, options) => withPage(browser, `${view.url}#${place}`, use, options);
const footerOf = (page) => page.locator("footer").textContent();

async function assertTableIsTop(page, flags) {
  const { rows, foot } = await readTable(page, "Sites");
  const top = holdfastJson(["top", trace, "--limit", "all", ...flags]);
  const expected = top.rows.filter(({ samples }) => samples > 0);
  const shown = rows.filter((row) => row.Samples !== "0");
  assert.ok(expected.length > 0, `nothing passes ${flags}`);
  assert.deepEqual(
    shown.map((row) => [row.name, row.Samples]),
    expected.map((row) => [spelt(row.name), row.samples.toLocaleString("en-US")]),
  );
  for (const [index, row] of shown.entries()) assertSize(row.Self, expected[index].bytes);
  assertSize(foot.at(-1).Self, top.total_bytes);
  assertSize(await page.getByLabel("Selected").textContent(), top.total_bytes);
}

test("the table is `holdfast top`, in each grouping and under each kind of filter", () =>
  inViewer("allocations?view=table", async (page) => {
    for (const by of ["Line", "Module", "File", "Function"]) {
      await page.getByLabel("Group by").getByText(by).click();
      await assertTableIsTop(page, ["--by", by.toLowerCase()]);
    }
    await page.getByLabel("What to count").selectOption("peak");
    await assertTableIsTop(page, ["--at", "peak"]);
    await page.getByLabel("What to count").selectOption("");

    async function fill(label, text) {
      await page.getByLabel(label).fill(text);
      await page.keyboard.press("Enter");
    }
    await page.getByRole("button", { name: "Filters" }).click();
    await fill("Block size: from", "1kB");
    await fill("Hide function", "Stdlib");
    await fill("Outside function", "big_string");
    await assertTableIsTop(page, ["--size", "1kB..", "--hide", "Stdlib", "--ignore", "big_string"]);
    await page.getByText("Remove all").click();
    await page.getByLabel("Outside the heap").check();
    await fill("Live at some time: to", "peak");
    await assertTableIsTop(page, ["--heap", "external", "--live", "..peak"]);
  }));

test("the chart selects a moment and a range, and zooms; back, forward and reload keep them", () =>
  inViewer("overview", async (page) => {
    const { duration_us, peak_live_bytes } = holdfastJson(["info", trace]).allocations;
    const chart = page.getByLabel("Live memory over time");
    const totalOf = async (panel) =>
      (await readTable(page, await page.getByRole("heading", { name: panel }).textContent())).foot.at(-1).Bytes;
    assertSize(await page.getByLabel("Summary").textContent(), peak_live_bytes);
    assert.ok((await countColours(page.locator(".time-chart > canvas").first())) >= 4);

    await page.mouse.click(...(await pointOn(chart, 0.3, 100)));
    const { at } = await settingsOf(page);
    assert.ok(Math.abs((Number.parseFloat(at) * (at.endsWith("ms") ? 1e3 : 1e6)) / duration_us - 0.3) < 0.005, at);
    const liveThen = holdfastJson(["top", trace, "--at", at]).total_bytes;
    assertSize(await totalOf(/^Live at/), liveThen);

    await dragAcross(page, chart, 0.6, 0.2);
    const { allocated } = await settingsOf(page);
    const allocatedThen = holdfastJson(["top", trace, "--allocated", allocated]).total_bytes;
    assertSize(await totalOf(/^Allocated from/), allocatedThen);
    await page.goBack();
    assertSize(await totalOf(/^Live at/), liveThen);
    await page.goForward();

    await page.mouse.wheel(0, -600);
    const zoom = await eventually(async () => (await settingsOf(page)).zoom ?? assert.fail("no zoom"));
    await page.reload();
    assertSize(await totalOf(/^Allocated from/), allocatedThen);
    assert.deepEqual(await settingsOf(page), { allocated, zoom });
    await page.getByText("Show the whole run").click();
    await eventually(async () => assert.deepEqual(await settingsOf(page), { allocated }));
  }));

test("the flame graph answers the mouse and the keyboard, in both directions", () =>
  inViewer("allocations?direction=callers", async (page) => {
    const [first, second] = holdfastJson(["top", trace]).rows;
    const graph = page.locator('canvas[aria-label="Flame graph"]');
    async function assertSelected({ name, bytes }) {
      await settled(page);
      assert.equal(await page.locator("footer .code").textContent(), spelt(name));
      assertSize(await page.locator("footer b").textContent(), bytes);
    }
    await page.mouse.click(...(await pointOn(graph, 0.02, 30)));
    await assertSelected(first);
    assert.ok((await page.getByRole("tooltip").textContent()).startsWith(spelt(first.name)));
    await page.keyboard.press("ArrowRight");
    await assertSelected(second);

    await page.keyboard.press("Enter");
    await settled(page);
    await page.keyboard.press("ArrowUp");
    await page.mouse.click(...(await pointOn(graph, 0.99, 30)));
    await assertSelected(second);
    await page.keyboard.press("Escape");
    assert.equal((await settingsOf(page)).node, undefined);

    await page.getByText("Top down").click();
    await page.keyboard.press("/");
    await page.keyboard.type("MARSHAL");
    const marshal = holdfastJson(["top", trace]).rows.find(({ name }) => name.includes("Marshal"));
    await eventually(async () =>
      assert.ok((await footerOf(page)).startsWith(`${marshal.percent.toFixed(1)}% is under a match`)),
    );
  }));

test("a row leads to its callers and its source, and hot paths and lifetimes add up", () =>
  inViewer("allocations?view=table", async (page) => {
    const top = holdfastJson(["top", trace]);
    await page.getByRole("button", { name: "Function", exact: true }).last().click();
    const names = (await readTable(page, "Sites")).rows.map(({ name }) => name);
    assert.deepEqual(names, [...names].sort(new Intl.Collator("en", { numeric: true }).compare));

    await page.getByText(spelt(top.rows[0].name), { exact: true }).dblclick();
    assertSize((await readTable(page, "Callee")).foot[0].Bytes, top.rows[0].bytes);
    const caller = holdfastJson(["tree", trace, "--callers"]).nodes.find(({ depth }) => depth === 2);
    const [shownCaller] = (await readTable(page, "Caller")).rows;
    assert.equal(shownCaller.name, spelt(caller.name));
    assertSize(shownCaller.Bytes, caller.bytes);

    await visit(
      page,
      `allocations?${new URLSearchParams({ view: "source", source: hottestLine.file, focus: "Ext_main.small" })}`,
    );
    const line = (await readTable(page, "Source lines")).rows.find((row) => row.Line === String(hottestLine.line));
    assertSize(line.Self, hottestLine.bytes);
    assert.equal(
      await page
        .locator('[aria-label="Source lines"] tr', { hasText: line.Self })
        .locator("code")
        .first()
        .textContent(),
      `let line_${hottestLine.line} = "<b>"`,
    );

    await visit(page, "allocations?view=paths");
    const paths = await readTable(page, "Hot paths");
    const percent = [...paths.rows, ...paths.foot.slice(0, -1)].reduce(
      (sum, row) => sum + Number.parseFloat(row.Share),
      0,
    );
    assert.ok(Math.abs(percent - 100) <= 0.05 * (paths.rows.length + 1), `${percent}%`);

    await visit(page, "allocations?view=lifetimes");
    const total = (await readTable(page, "Lifetimes by site")).foot.at(-1);
    assertSize(total.Allocated, top.total_bytes);
    assertSize(total["Never collected"], holdfastJson(["top", trace, "--collected", "never"]).total_bytes);
  }));

test("Compare is `holdfast diff`, of two files and of two moments", () =>
  inViewer("compare", async (page) => {
    async function assertIsDiff(args) {
      const diff = holdfastJson(["diff", ...args, "--limit", "all"]);
      const { rows, foot } = await readTable(page, "Growth");
      assert.ok(rows.length > 0);
      for (const row of rows)
        assertSize(row.Change, diff.rows.find(({ name }) => spelt(name) === row.name).delta_bytes);
      assertSize(foot.at(-1).Change, diff.delta_bytes);
    }
    await assertIsDiff([trace, otherTrace, "--from", "peak", "--to", "peak"]);
    await page.getByLabel("After: file").selectOption("0");
    await page.getByLabel("Before", { exact: true }).selectOption("peak");
    await assertIsDiff([trace, "--from", "peak", "--to", "end"]);
    await page.getByLabel("View").getByText("Flame graph").click();
    await settled(page);
    assert.ok((await countColours(page.locator('canvas[aria-label="Flame graph"]'))) >= 2);
  }));

test("keys switch tabs and the theme, and empty or wrong selections are explained", () =>
  inViewer(
    "nonsense?file=99",
    async (page) => {
      const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      const light = await background();
      await page.keyboard.press("t");
      await page.reload();
      await settled(page);
      assert.notEqual(await background(), light);

      await page.keyboard.press("3");
      await page.getByText("This file has no heap snapshot").waitFor();
      await page.keyboard.press("?");
      await page.getByRole("dialog").getByText("Who keeps it alive?").waitFor();
      await page.keyboard.press("Escape");

      await visit(page, "allocations?focus=Nothing_has_this_name");
      await page.getByText("No samples pass the filters").waitFor();
      await visit(page, "allocations?at=no-such-mark");
      assert.match(await page.locator(".empty").textContent(), /cannot be shown.*no-such-mark/);
    },
    { expectedError: /status of 4\d\d/ },
  ));
