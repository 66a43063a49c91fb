// Folded stacks in flamegraph.pl, and speedscope's format in speedscope.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { launchBrowser } from "../support/browser.mjs";
import { holdfastJson } from "../support/command.mjs";
import { exported, heapBy, SHOP, sumsByName, TRACE, topBy, WITH_CPU } from "../support/exports.mjs";
import { runTool } from "../support/ocaml.mjs";
import { renamedTrace } from "../support/renamed_trace.mjs";
import { npmPath } from "./consumers.mjs";

const ENTITIES = { lt: "<", gt: ">", quot: '"', amp: "&" };

/** The boxes that flamegraph.pl draws, as { name, count, depth }. */
function flameGraph(path) {
  const script = runTool("perl", ["-le", 'print grep -f, map "$_/Devel/NYTProf/flamegraph.pl", @INC']).trim();
  const svg = runTool("perl", [script, "--minwidth", "0", "--height", "16", path]);
  const boxes = [...svg.matchAll(/<title>(.*) \(([\d,]+) samples, [\d.]+%\)<\/title><rect x="[\d.]+" y="([\d.]+)"/g)];
  const bottom = Math.max(...boxes.map((box) => Number(box[3])));
  return boxes.map(([, name, count, y]) => ({
    name: name.replace(/&(\w+);/g, (_, entity) => ENTITIES[entity]).replaceAll("\u00a0", " "),
    count: Number(count.replaceAll(",", "")),
    depth: (bottom - Number(y)) / 16,
  }));
}

const sumsOf = (boxes) => sumsByName(boxes.map((box) => [box.name, box.count]));

test("flamegraph.pl's boxes, less their children, are the rows of top", () => {
  const input = renamedTrace({ "Stdlib__Stack.push": "#a;b\nc 12 34567890" });
  const reversed = exported(input, "folded", ["--at", "peak"]);
  const lines = readFileSync(reversed, "utf8").matchAll(/^(.*) (\d+)$/gm);
  const reverse = ([, stack, count]) => `${stack.split(";").reverse().join(";")} ${count}\n`;
  writeFileSync(reversed, [...lines].map(reverse).join(""));

  const { "Stdlib__Stack.push": renamed, ...others } = topBy("bytes", TRACE, ["--at", "peak"]);
  const innermost = flameGraph(reversed).filter((box) => box.depth === 1);
  assert.deepEqual(sumsOf(innermost), { ...others, "\\x23a\\x3bb\\x0ac 12 34567890": renamed });
});

test("a retained flame graph has the holders at its base, and names that end in a number are whole", () => {
  const boxes = flameGraph(exported(SHOP, "folded", ["--retained"]));
  assert.deepEqual(sumsOf(boxes.filter((box) => box.depth === 1)), heapBy("bytes", SHOP));
  assert.ok(boxes.some((box) => box.name === "tag 0, size 64"));
});

/** Gives, for each of a file's profiles, what speedscope shows as { name: [total, self] }. */
async function sandwiches(browser, path) {
  const contents = readFileSync(path);
  writeFileSync(`${path}.js`, `speedscope.loadFileFromBase64("export.json", "${contents.toString("base64")}")`);
  const page = await browser.newPage({ viewport: { width: 600, height: 1600 } });
  await page.route(/^(?!file:)/, (route) => route.abort());
  await page.goto(
    `${pathToFileURL(npmPath("speedscope/dist/release/index.html"))}#localProfilePath=${path}.js&view=sandwich`,
  );

  const tables = [];
  const count = JSON.parse(contents).profiles.length;
  for (let number = 1; number <= count; number++) {
    if (count > 1) await page.getByText(`(${number}/${count})`).waitFor();
    await page.locator("tr:has(td div div)").first().waitFor();
    const rows = await page.$$eval("tr:has(td div div)", (all) =>
      all.map((row) => [...row.cells].map((cell) => cell.textContent)),
    );
    tables.push(Object.fromEntries(rows.map(([total, self, frame]) => [frame, [total, self]])));
    await page.keyboard.press("n");
  }
  await page.close();
  return tables;
}

/** Asserts that a cell such as "12.34 KB (5.6%)" is `expected`, to the digits that it has. */
function assertShown(cell, expected, message) {
  const units = { B: 1, KB: 1024, MB: 1024 ** 2, ns: 1, µs: 1e3, ms: 1e6 };
  const [, number, unit] = cell.match(/^([\d.]+) ?([^ ]+) \(/);
  assert.ok(Math.abs(number * units[unit] - expected) <= 0.00501 * units[unit], `${message}: ${cell} for ${expected}`);
}

function assertSandwich(table, input, flags, perSample) {
  const { rows } = holdfastJson(["top", input, "--limit", "all", "--inclusive", ...flags]);
  assert.ok(rows.length > 0);
  for (const row of rows) {
    assertShown(table[row.name][0], row.inclusive_samples * perSample, row.name);
    assertShown(table[row.name][1], row.samples * perSample, row.name);
  }
}

test("speedscope's sandwich has top's bytes, and each thread's CPU time", async () => {
  const browser = await launchBrowser();
  try {
    const [live] = await sandwiches(browser, exported(TRACE, "speedscope", ["--at", "end"]));
    assertSandwich(live, TRACE, ["--at", "end"], 8);

    const threads = await sandwiches(browser, exported(WITH_CPU, "speedscope", ["--cpu"]));
    assert.equal(threads.length, 3);
    for (const [index, id] of ["13954", "13958", "13955"].entries()) {
      assertSandwich(threads[index], WITH_CPU, ["--cpu", "--thread", id], 1e6);
    }
  } finally {
    await browser.close();
  }
});
