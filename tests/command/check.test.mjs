// Budgets. tests/fixtures/heap/shop.ml says what the answers must be.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { assertRefused, fixture, holdfast, holdfastJson } from "../support/command.mjs";

const shop = fixture("heap", "shop.holdfast");
const large = fixture("memtrace", "external-custom-4.14.ctf");
const small = fixture("memtrace", "domains-v3-5.3.ctf.zst");
const { orders_bytes } = JSON.parse(readFileSync(fixture("heap", "shop.expected.json"), "utf8"));
const DESCRIPTION_BYTES = 51 * 8;

/** The report, once the exit status is seen to agree with it. */
function check(...args) {
  const result = holdfast(["check", ...args, "--json"]);
  const report = JSON.parse(result.stdout);
  assert.equal(result.status, report.passed ? 0 : 1);
  return report;
}

const outcomes = (report) => report.checks.map((verdict) => verdict.passed);

test("the peak and the total pass beyond the error, are undecided within it, and fail a byte over with the stacks", () => {
  const { peak_live_bytes: peak, total_bytes: total } = holdfastJson(["info", small]).allocations;
  const atBudget = check(small, "--max-peak", `${peak}`, "--max-allocated", `${total}`);
  assert.deepEqual(outcomes(atBudget), [false, false]);
  assert.match(atBudget.checks[0].undecided, /within the sampling error; record with a higher --rate/);
  const [surePeak, sureTotal] = atBudget.checks.map(({ bytes, error_bytes }) => `${bytes + error_bytes + 1}`);
  assert.equal(check(small, "--max-peak", surePeak, "--max-allocated", sureTotal).passed, true);

  const over = check(small, "--max-peak", `${peak - 1}`, "--max-allocated", `${total - 1}`);
  assert.deepEqual(outcomes(over), [false, false]);
  assert.equal(over.checks[1].explanation.nodes[1].name, holdfastJson(["top", small]).rows[0].name);
  assert.deepEqual(outcomes(check(small, large, "--max-allocated", sureTotal)), [true, false]);
});

test("what a root retains is exact, and leaves out what another root shares", () => {
  const flags = ["Shop[0]=1kB", "Shop[2]=1kB", "Shop\\[[12]\\]=1MB", "Shop[1]=1MB", "describe=1MB"];
  const { checks } = check(shop, ...flags.flatMap((budget) => ["--max-retained", budget]));
  const [orders, featured, both, catalogue, described] = checks;
  assert.deepEqual([orders.bytes, orders.passed, orders.exact], [orders_bytes, false, true]);
  assert.equal(orders.explanation.paths[0].root.name, "Shop[0]");
  assert.equal(both.bytes, featured.bytes + catalogue.bytes + DESCRIPTION_BYTES);
  assert.equal(described.bytes, 200 * DESCRIPTION_BYTES);
  assert.equal(check(shop, "--at", "day#1", "--max-retained", "describe=0").passed, true);
});

test("a broken budget is explained by exactly the blocks that were measured", () => {
  // A root that shares a block, blocks that retain others, and a pattern that names both roots and blocks.
  for (const pattern of ["Shop[1]", "^tag 0, size 64$", "Shop\\[3\\]|place_order", "global:Shop[2]"]) {
    const [{ bytes, explanation }] = check(shop, "--max-retained", `${pattern}=1`).checks;
    assert.equal(explanation.total_bytes + explanation.total_outside_bytes, bytes, pattern);
  }
});

test("a pattern that names only an outer caller means what it does to why", () => {
  const service = fixture("recording", "version-1-continued.holdfast.zst");
  const found = holdfastJson(["why", service, "^Service$"]);
  const { checks } = check(service, "--max-retained", "^Service$=1MB", "--unreachable", "^Service$");
  assert.deepEqual([found.matched, ...outcomes({ checks })], ["callers", false, false]);
  assert.ok(Math.abs(checks[0].bytes - found.total_bytes) <= found.error_bytes);
  assert.equal(checks[0].explanation.total_bytes, checks[0].bytes);
  assert.match(checks[1].explanation.steps.at(-1).allocated_by, /^Service\.load/);
});

test("a block that another root also holds is still reachable, and the path says how", () => {
  const report = check(shop, "--unreachable", "describe", "--unreachable", "place_order", "--from", "Shop[2]");
  assert.deepEqual(outcomes(report), [false, true]);
  const { bytes, explanation } = report.checks[0];
  assert.deepEqual([bytes, explanation.blocks, explanation.root.name], [DESCRIPTION_BYTES, 1, "Shop[2]"]);
  assert.match(explanation.steps.at(-1).allocated_by, /^Shop\.describe/);

  const text = holdfast(["check", shop, "--unreachable", "describe", "--from", "Shop[2]"]).stdout;
  assert.match(
    text,
    /^FAILED .*"describe" reachable from "Shop\[2\]": 408 B\n[\s\S]*Shop\[2\] \(global\)[\s\S]*float array/,
  );
});

test("blocks can be where the search starts, and a global stands for its value", () => {
  const fromBuckets = check(shop, "--unreachable", "^string$", "--from", "tag 0, size 64").checks[0];
  assert.deepEqual([fromBuckets.explanation.blocks, fromBuckets.explanation.root.name], [100, "Shop[0]"]);
  assert.equal(check(shop, "--unreachable", "Shop[0]").passed, false);
  assert.equal(check(shop, "--unreachable", "Shop[0]", "--from", "Shop[1]").passed, true);
});

test("growth fails beyond the error and the allowance, and names what grew", () => {
  assert.deepEqual(outcomes(check(large, "--baseline", large)), [true, true]);
  assert.deepEqual(outcomes(check(small, "--baseline", large)), [true, true]);
  const [grown] = check(large, "--baseline", small).checks;
  assert.equal(grown.passed, false);
  assert.equal(grown.explanation.rows[0].name, holdfastJson(["diff", small, large]).rows[0].name);

  const allowing = (growth) => check(large, "--baseline", small, "--max-growth", growth).checks[0].passed;
  assert.equal(allowing(`${grown.bytes - grown.error_bytes}`), true);
  assert.equal(allowing(`${grown.bytes - 2 * grown.error_bytes}`), false);
  assert.equal(allowing(`${(100 * grown.bytes) / grown.explanation.old_bytes}%`), true);
  assert.equal(check(shop, "--baseline", shop, "--at", "browsing").checks[1].subject, "growth of the snapshot");
});

test("a check that could not fail is refused", () => {
  assertRefused(["check", shop], 2, /give a budget/);
  assertRefused(["check", shop, "--max-peak", "lots"], 2, /--max-peak: "lots" is not a size/);
  assertRefused(["check", shop, "--max-retained", "Shop"], 2, /PATTERN=SIZE/);
  assertRefused(["check", shop, "--max-growth", "5%"], 2, /needs --baseline/);
  assertRefused(
    ["check", shop, "--unreachable", "describe", "--from", "Shpo"],
    1,
    /matches "Shpo"; did you mean "Shop"/,
  );
  assertRefused(["check", shop, small, "--unreachable", "describe"], 1, /has no snapshot/);
  assertRefused(["check", shop, "--unreachable", "descirbe"], 1, /no root, type or function matches "descirbe"/);
  assertRefused(
    ["check", shop, "--max-retained", "Shop.invoices=1MB"],
    1,
    /compile with -g, and record where the build/,
  );
});

test("--max-rss passes no file that lacks the high-water mark", () => {
  const { status, stdout } = holdfast(["check", shop, "--max-rss", "100GB"]);
  assert.equal(status, 1);
  assert.match(stdout, /cannot be decided: the file has only some sizes/);
  assert.match(holdfast(["check", shop, "--max-rss", "1MB"]).stdout, /^FAILED .* over the 1.00 MB allowed/);
  const trace = fixture("memtrace", "domains-v3-5.3.ctf.zst");
  assertRefused(["check", trace, "--max-rss", "100GB"], 1, /does not say how large the process became/);
  assertRefused(["check", shop, "--max-rss", "large"], 2, /--max-rss: "large" is not a size/);
  assertRefused(["check", shop, "--max-rss", "1GB", "--focus", "Shop"], 2, /do not apply to --max-rss/);
});
