// The viewer on a recording that grows.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import {
  assertSize,
  dragAcross,
  eventually,
  launchBrowser,
  readTable,
  settingsOf,
  settled,
  visit,
  withPage,
} from "../support/browser.mjs";
import { holdfastJson, holdfastText, underWine } from "../support/command.mjs";
import { startHoard, withNames } from "../support/hoard.mjs";
import { startView } from "../support/view.mjs";

const skip = underWine && "the program is one of Linux";
const MB = 1e6;
let browser;

before(async () => {
  browser = await launchBrowser();
});
after(() => browser?.close());

async function withLivePage(t, flags, place, use) {
  const hoard = await startHoard(t, flags);
  const view = await startView([hoard.file], withNames());
  t.after(() => view.stop());
  await withPage(browser, `${view.url}#${place}`, (page) => use(page, hoard));
}

const barOf = (page) => page.getByRole("region", { name: "Recording" });
const button = (page, name) => barOf(page).getByRole("button", { name });
const shows = (locator, pattern) => eventually(async () => assert.match(await locator.textContent(), pattern));
const namesIn = async (page, label) => (await readTable(page, label)).rows.map(({ name }) => name);
const lists = (page, label, name) => eventually(async () => assert.ok((await namesIn(page, label)).includes(name)));
const rowOfSessions = (page) => page.locator('table[aria-label="Owners"] tbody tr', { hasText: "Hoard.sessions" });
const refreshes = (page) => page.waitForResponse(/api\/files/);

/** Notes every moment at which the page lacks the element, or shows that it waits. */
function watchForFlicker(locator) {
  return locator.evaluate((element) => {
    const seen = new Set();
    window.flickers = seen;
    new MutationObserver(() => {
      if (!element.isConnected) seen.add("replaced");
      if (document.querySelector('.loading, [aria-busy="true"]')) seen.add("waited");
    }).observe(document.body, { subtree: true, childList: true, attributes: true });
  });
}

test("it follows without a flicker, keeps the zoom and the range, pauses, and ends", { skip }, async (t) => {
  await withLivePage(t, ["--snapshot", "exit"], "overview", async (page, hoard) => {
    await shows(barOf(page), /The program is still running/);
    assert.equal(await page.getByRole("alert").count(), 0);
    const chart = page.getByRole("slider", { name: "Live memory over time" });
    const end = async () => Number(await chart.getAttribute("aria-valuemax"));
    const firstEnd = await end();
    await watchForFlicker(chart);
    await hoard.ask("log 20");
    await lists(page, "Allocated in the whole run", "Hoard.log");
    assert.ok((await end()) > firstEnd);
    assert.deepEqual(await page.evaluate(() => [...window.flickers]), []);

    await visit(page, `overview?zoom=0..${firstEnd}us`);
    await dragAcross(page, chart, 0.2, 0.8);
    const [chosen, secondEnd] = [await settingsOf(page), await end()];
    assert.deepEqual(Object.keys(chosen).sort(), ["allocated", "zoom"]);
    await hoard.ask("keep 5");
    await eventually(async () => assert.ok((await end()) > secondEnd));
    assert.deepEqual(await settingsOf(page), chosen);

    await button(page, "Pause").click();
    await shows(barOf(page), /^Paused at/);
    await hoard.ask("churn 50");
    await eventually(() =>
      assert.ok(holdfastJson(["top", hoard.file]).rows.some(({ name }) => name === "Hoard.churn")),
    );
    await visit(page, "overview");
    assert.ok(!(await namesIn(page, "Allocated in the whole run")).includes("Hoard.churn"));
    await button(page, "Resume").click();
    await lists(page, "Allocated in the whole run", "Hoard.churn");

    await hoard.finish();
    await shows(barOf(page), /^The program has ended\.$/);
    await lists(page, "Owners", "Hoard.journal");
    const isChurn = ({ name }) => name === "Hoard.churn";
    const { bytes } = holdfastJson(["top", hoard.file]).rows.find(isChurn);
    await eventually(async () => {
      const row = (await readTable(page, "Allocated in the whole run")).rows.find(isChurn);
      assertSize(
        Object.values(row).find((text) => /\d [kM]?B/.test(text)),
        bytes,
      );
    });
  });
});

test("the button takes a snapshot, and a selection stays in its own", { skip }, async (t) => {
  await withLivePage(t, ["--snapshot", "none"], "heap", async (page, hoard) => {
    await shows(page.locator("main"), /There is no heap snapshot yet/);
    await hoard.ask("keep 9");
    await button(page, "Take a snapshot").click();
    await lists(page, "Owners", "Hoard.sessions");
    await rowOfSessions(page).click();
    await settled(page);
    const { picked } = await settingsOf(page);
    assert.ok(picked);

    await hoard.ask("log 30");
    await button(page, "Take a snapshot").click();
    await barOf(page).getByRole("link", { name: "See what grew" }).waitFor();
    assert.deepEqual(await settingsOf(page), { picked, view: "owners", snapshot: "request#1" });
    assert.equal((await namesIn(page, "Owners"))[0], "Hoard.sessions");
    const { snapshots } = hoard.info();
    assert.equal(snapshots.length, 2);
    assertSize(await barOf(page).getByRole("status").textContent(), snapshots[1].total_bytes);

    await barOf(page).getByRole("link", { name: "See what grew" }).click();
    await shows(page.locator("main tbody tr").first(), /Hoard\.journal/);
  });
});

test("a newer peak replaces the one in sight, but not under a selection", { skip }, async (t) => {
  await withLivePage(t, [], "heap", async (page, hoard) => {
    async function growTo(line, bytes) {
      await hoard.ask(line);
      while (!(hoard.info().snapshots[0]?.total_bytes > bytes)) await hoard.ask("churn 20");
    }
    const largest = async (name) => assert.equal((await namesIn(page, "Owners"))[0], name);
    await growTo("keep 10", 5 * MB);
    await eventually(() => largest("Hoard.sessions"));
    // A refresh that was under way at the click may still bring another peak.
    await eventually(async () => {
      await rowOfSessions(page).click();
      await refreshes(page);
      await refreshes(page);
      assert.ok((await settingsOf(page)).picked);
    });

    await growTo("log 60", 30 * MB);
    await button(page, "Show the newer peak").waitFor();
    await largest("Hoard.sessions");
    await button(page, "Show the newer peak").click();
    await eventually(() => largest("Hoard.journal"));
    assert.deepEqual(await settingsOf(page), { view: "owners" });
  });
});

test("it follows a rotation, but stays with a part in which a time is chosen", { skip }, async (t) => {
  const flags = ["--max-size", "1MB", "--rate", "1e-3", "--snapshot", "none"];
  await withLivePage(t, flags, "allocations?view=table&ignore=login", async (page, hoard) => {
    async function rotate() {
      const start = hoard.info().start_unix_us;
      while ((hoard.info()?.start_unix_us ?? start) === start) await hoard.ask("churn 100");
    }
    await rotate();
    assert.ok(existsSync(join(hoard.directory, "hoard.older.holdfast")));
    await shows(barOf(page), /the latest part of its recording/);
    assert.deepEqual(await settingsOf(page), { view: "table", ignore: "login" });

    await visit(page, "overview?zoom=0..1ms");
    await refreshes(page);
    await rotate();
    await hoard.ask("log 20");
    await button(page, "Show the new part").waitFor();
    assert.deepEqual(await settingsOf(page), { zoom: "0..1ms" });
    assert.ok(!(await namesIn(page, "Allocated in the whole run")).includes("Hoard.log"));
    await button(page, "Show the new part").click();
    await visit(page, "overview?at=end");
    await shows(page.locator("main"), /Hoard\.log\b/);
    assert.equal(await page.getByRole("alert").count(), 0);
  });
});

test("an exported page and a finished recording have no live controls", { skip }, async (t) => {
  const hoard = await startHoard(t);
  const exported = join(hoard.directory, "page.html");
  holdfastText(["export", hoard.file, "--to", "html", "-o", exported]);
  await withPage(browser, pathToFileURL(exported).href, async (page) => {
    assert.equal(await barOf(page).textContent(), "The program was still running when this page was made.");
  });

  await hoard.finish();
  const view = await startView([hoard.file]);
  t.after(() => view.stop());
  await withPage(browser, view.url, async (page) => {
    await lists(page, "Owners", "Hoard.sessions");
    assert.equal(await barOf(page).count(), 0);
  });
});
