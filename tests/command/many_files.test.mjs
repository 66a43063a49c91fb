// Reports on several files, against the sums of the reports on each.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertRefused, fixture, holdfastJson, holdfastText } from "../support/command.mjs";
import { temporaryDirectory } from "../support/files.mjs";

const domains = fixture("memtrace", "domains-v3-5.3.ctf.zst");
const external = fixture("memtrace", "external-custom-4.14.ctf");
const everyWord = fixture("memtrace", "rate1-5.3.ctf");
const shop = fixture("heap", "shop.holdfast");
const recording = fixture("recording", "version-1.holdfast");

const sum = (values) => values.reduce((total, value) => total + value, 0);

function totalsBy(items, keyOf, figure = "bytes") {
  const totals = {};
  for (const item of items) totals[keyOf(item)] = (totals[keyOf(item)] ?? 0) + item[figure];
  return totals;
}

/** The report on all the files, and the list of the reports on each. */
function togetherAndApart(command, files, ...flags) {
  const report = (some) => holdfastJson([command, ...some, ...flags, "--limit", "all"]);
  const apart = new Map([...new Set(files)].map((file) => [file, report([file])]));
  return [report(files), files.map((file) => apart.get(file))];
}

test("top adds up the rows, whatever the rates, with each file at its own moment", () => {
  for (const flags of [[], ["--at", "peak"], ["--at", "end", "--hide", "Stdlib", "--by", "line"]]) {
    const [together, apart] = togetherAndApart("top", [domains, everyWord, external, domains], ...flags);
    const rows = apart.flatMap((report) => report.rows);
    const nameOf = (row) => row.name;
    assert.deepEqual(totalsBy(together.rows, nameOf), totalsBy(rows, nameOf));
    assert.equal(together.total_bytes, sum(apart.map((report) => report.total_bytes)));
    assert.ok(together.total_error_bytes >= Math.hypot(...apart.map((report) => report.total_error_bytes)));
    assert.equal(together.files, 4);
    assert.match(together.warnings.join(), /different rates/);
  }
  assert.match(holdfastText(["top", domains, domains, "--at", "peak"]), /^Live at the peak of each of 2 files: /);
});

test("tree adds up whole stacks", () => {
  const [together, apart] = togetherAndApart("tree", [everyWord, domains], "--keep-recursion", "--focus", "Stdlib");
  const withStacks = ({ nodes }) => {
    for (const node of nodes) node.stack = `${nodes[node.parent]?.stack} ${node.name}`;
    return nodes;
  };
  const stackOf = (node) => node.stack;
  assert.ok(together.nodes.length > 3);
  assert.deepEqual(totalsBy(withStacks(together), stackOf), totalsBy(apart.flatMap(withStacks), stackOf));
});

test("CPU samples of equal stacks are one row", () => {
  const files = ["main;a 3\nmain;b 4\n", "main;b 10\nother;c 1\n"].map((text) => {
    const path = join(temporaryDirectory(), "cpu.folded");
    writeFileSync(path, text);
    return path;
  });
  const { rows } = holdfastJson(["top", ...files, "--cpu"]);
  assert.deepEqual(
    totalsBy(rows, (row) => row.name, "samples"),
    { a: 3, b: 14, c: 1 },
  );
  assert.equal(holdfastJson(["info", ...files]).cpu.samples, 18);
});

test("info adds up the totals", () => {
  const files = [domains, external, shop];
  const together = holdfastJson(["info", ...files]);
  const apart = files.map((file) => holdfastJson(["info", file]));
  for (const key of ["total_bytes", "peak_live_bytes", "live_bytes_at_end", "alloc_events"]) {
    assert.equal(together.allocations[key], sum(apart.map((info) => info.allocations[key])), key);
  }
  assert.deepEqual([together.format, together.snapshot_count], ["mixed", apart[2].snapshots.length]);
  assert.match(
    holdfastText(["info", domains, external]),
    /^2 files together: memtrace format\n[\s\S]*live at the peaks/,
  );
});

test("heap and why add up a snapshot from each file", () => {
  const [together, apart] = togetherAndApart("heap", [shop, shop, shop], "--by", "type");
  const nameOf = (row) => row.name;
  const rows = apart.flatMap((report) => report.rows);
  assert.deepEqual(totalsBy(together.rows, nameOf), totalsBy(rows, nameOf));
  assert.equal(together.total_blocks, 3 * apart[0].total_blocks);
  const strings = together.rows.find((row) => row.name === "string");
  assert.deepEqual([strings.files, strings.most_bytes, strings.most_in], [3, strings.bytes / 3, shop]);

  const limited = holdfastJson(["heap", shop, shop, "--limit", "2"]);
  assert.equal(sum(limited.rows.map((row) => row.bytes)), limited.total_bytes);
  assert.match(
    holdfastText(["heap", shop, shop]),
    /^Live in a snapshot from each of 2 files: [\s\S]*100\.0% +6\.40 MB\n$/,
  );

  const [paths, pathsApart] = togetherAndApart("why", [shop, shop], "string");
  const routeOf = (path) => [path.root, ...path.steps].map(nameOf).join(" ");
  const eachPath = pathsApart.flatMap((report) => report.paths);
  assert.deepEqual(totalsBy(paths.paths, routeOf), totalsBy(eachPath, routeOf));
  assert.match(holdfastText(["why", shop, shop, "string"]), /Path 1: .* in 2 files[\s\S]*× string/);
});

test("the paths of several files keep their fields and other holders, and count each block once a file", () => {
  const [together, [one]] = togetherAndApart("why", [shop, shop], "float array");
  const doubled = one.paths[0].steps.map((step) => ({ ...step, count: 2 * step.count }));
  const [path] = together.paths;
  assert.deepEqual(path.steps.slice(0, -1), doubled.slice(0, -1));
  assert.equal(path.steps.at(-1).count, together.total_blocks);
  assert.deepEqual([path.also_held_by, path.partly_shared], [one.paths[1].also_held_by, true]);
  assert.match(
    holdfastText(["why", shop, shop, "float array"]),
    /linked through field 1\)[\s\S]*in part also held by Shop\[2\] \(global\)/,
  );
});

test("gc adds up the pauses, and keeps their percentiles to three digits", () => {
  const ring = fixture("timeline", "wrapped.events.zst");
  const [together, [one]] = togetherAndApart("gc", [ring, ring]);
  assert.deepEqual([together.pauses, together.gc_ns], [2 * one.pauses, 2 * one.gc_ns]);
  assert.deepEqual(
    together.phases.map((phase) => [phase.name, phase.count]).sort(),
    one.phases.map((phase) => [phase.name, 2 * phase.count]).sort(),
  );
  for (const key of ["p25", "p50", "p99"]) {
    assert.equal(String(together.pause_ns[key]), String(one.pause_ns[key]).replace(/(?<=...)./g, "0"));
  }
});

test("a file without what was asked for is left out aloud, and an unreadable one is an error", () => {
  const { files, warnings } = holdfastJson(["heap", shop, domains]);
  assert.equal(files, 1);
  assert.match(warnings.join(), /left out 1 of 2 files: .*domains-v3-5.3.ctf.zst has no snapshot/);
  assertRefused(["heap", domains, external], 1, /has no snapshot/);
  assertRefused(["top", recording, "absent.holdfast"], 1, /absent\.holdfast/);
});
