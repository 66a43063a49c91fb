// Drives the viewer in Chromium: HOLDFAST_CHROMIUM, or the one on PATH.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];
const PATIENCE_MS = 60_000;

function findChromium() {
  const directories = (process.env.PATH ?? "").split(delimiter);
  const candidates = ["chromium", "chromium-browser"].flatMap((name) => directories.map((path) => join(path, name)));
  const found = process.env.HOLDFAST_CHROMIUM ?? candidates.find(existsSync);
  assert.ok(found, "Chromium is not on PATH; install it, or set HOLDFAST_CHROMIUM");
  return found;
}

/** The caller closes it. */
export function launchBrowser() {
  return chromium.launch({ executablePath: findChromium(), args: FLAGS });
}

/**
 * Opens `url` and passes the page to `use`. Fails on a console error (a breach of the content security policy is one)
 * unless it matches `expectedError`, on an exception, on a dialog, and on a request to anywhere else.
 */
export async function withPage(browser, url, use, { expectedError, ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 1360, height: 860 }, reducedMotion: "reduce", ...options });
  const faults = [];
  const home = url.split("#")[0];
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("console", (message) => {
    if (message.type() === "error" && !expectedError?.test(message.text())) faults.push(message.text());
  });
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("dialog", (dialog) => {
    faults.push(`a dialog: ${dialog.message()}`);
    dialog.dismiss();
  });
  await page.route(
    (address) => !address.href.startsWith(home),
    (route) => {
      faults.push(`a request for ${route.request().url()}`);
      route.abort();
    },
  );
  try {
    await page.goto(url);
    await settled(page);
    await use(page);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}

/** Waits until the page has drawn the answers to all that it has asked. */
export function settled(page) {
  return page.evaluate(async () => {
    for (let quietFrames = 0; quietFrames < 4; ) {
      await new Promise(requestAnimationFrame);
      quietFrames = document.querySelector('[aria-busy="true"]') ? 0 : quietFrames + 1;
    }
  });
}

/** Goes to a place in the viewer, such as `allocations?view=table`. */
export async function visit(page, place) {
  await page.evaluate((fragment) => {
    location.hash = fragment;
  }, place);
  await settled(page);
}

/** The settings in the page's URL. */
export async function settingsOf(page) {
  const fragment = await page.evaluate(() => location.hash);
  return Object.fromEntries(new URLSearchParams(fragment.split("?")[1]));
}

/** Repeats `check` until it stops throwing. */
export async function eventually(check) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  }
}

/** A table's rows in sight and its foot, each as texts by column title. `name` is the first cell's name alone. */
export async function readTable(page, label) {
  await settled(page);
  return page.locator(`table[aria-label="${label}"]`).evaluate((table) => {
    const titles = [...table.querySelectorAll("th")].map((heading) => heading.textContent);
    const read = (row) => ({
      ...Object.fromEntries([...row.cells].map((cell, index) => [titles[index], cell.textContent]).reverse()),
      name: (row.cells[0].querySelector(".code") ?? row.cells[0]).textContent,
    });
    return {
      rows: [...table.querySelectorAll("tbody tr:not(.gap)")].map(read),
      foot: [...table.querySelectorAll("tfoot tr")].map(read),
    };
  });
}

const UNITS = { B: 1, kB: 1e3, MB: 1e6, GB: 1e9 };

/** Asserts that the first size in `text` is `bytes`, to the last digit shown. */
export function assertSize(text, bytes) {
  const [, sign, whole, decimals = "", unit] = /(−?)(\d+)(?:\.(\d+))? ([kMG]?B)/.exec(text) ?? assert.fail(text);
  const shown = Number(`${sign && "-"}${whole}.${decimals}`) * UNITS[unit];
  const halfDigit = UNITS[unit] / 10 ** decimals.length / 2;
  assert.ok(Math.abs(shown - bytes) <= halfDigit + 1, `"${text}" is not ${bytes} bytes`);
}

/** The point of the window at a fraction of an element's width, and `y` pixels below its top. */
export async function pointOn(locator, fraction, y) {
  const box = await locator.boundingBox();
  return [box.x + box.width * fraction, box.y + y];
}

export async function dragAcross(page, locator, from, to) {
  await page.mouse.move(...(await pointOn(locator, from, 40)));
  await page.mouse.down();
  await page.mouse.move(...(await pointOn(locator, to, 40)), { steps: 3 });
  await page.mouse.up();
  await settled(page);
}

/** How many different opaque colours a canvas shows. */
export function countColours(canvas) {
  return canvas.evaluate((element) => {
    const { data } = element.getContext("2d").getImageData(0, 0, element.width, element.height);
    const areas = new Map();
    for (const pixel of new Uint32Array(data.buffer))
      if (pixel >>> 24 === 255) areas.set(pixel, (areas.get(pixel) ?? 0) + 1);
    return [...areas.values()].filter((area) => area > 200).length;
  });
}
