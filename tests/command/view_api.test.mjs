// The viewer's answers about allocations, beside the commands'.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { corpus, fixture, holdfastJson } from "../support/command.mjs";
import { flagsOf, startView } from "../support/view.mjs";

const FILES = ["domains-v3-5.3.ctf.zst", "ocamlopt-5.3-column-overflow.ctf.zst", "rate1-5.3.ctf"].map((name) =>
  fixture("memtrace", name),
);
const COMPILER = 1;
const EXACT = 2;

let view;
before(async () => {
  view = await startView(FILES);
});
after(() => view.stop());

const command = (name, file, query = {}) => holdfastJson([name, FILES[file], ...flagsOf(query)]);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const withoutWarnings = ({ warnings, ...rest }) => rest;

/** A flame's nodes by their names from the root. */
function byPath(flame) {
  const paths = [];
  for (const { parent, frame } of flame.nodes) {
    paths.push(parent < 0 ? "" : `${paths[parent]}\n${flame.frames[frame].name}`);
  }
  return new Map(paths.map((path, index) => [path, flame.nodes[index]]));
}

test("files holds each file's info, with its own warnings", async () => {
  const { files, has_source } = await view.api("files");
  assert.equal(has_source, false);
  assert.deepEqual(
    files,
    FILES.map((name, file) => ({ name, info: command("info", file) })),
  );
  assert.deepEqual(
    files.map(({ info }) => info.warnings.length > 0),
    [false, true, false],
  );
});

for (const query of [
  {},
  { at: "peak", by: "line" },
  { at: "end", by: "module", sort: "inclusive" },
  { by: "file", focus: ["Typecore", "Ctype"], ignore: "Env", hide: "Stdlib" },
  { allocated: "10ms..peak", collected: "never" },
  { lifetime: "1ms..", size: "..40B", heap: "promoted,major", search: "Ctype" },
]) {
  test(`top is the command's: ${JSON.stringify(query)}`, async () => {
    const answer = await view.api("top", { ...query, file: COMPILER, limit: 30, inclusive: 1 });
    assert.ok(answer.rows.length > 0);
    assert.deepEqual(answer, command("top", COMPILER, { ...query, limit: 30, inclusive: true }));
  });
}

for (const [query, flags] of [
  [{}, {}],
  [
    { direction: "callers", at: "peak" },
    { callers: true, at: "peak" },
  ],
  [{ function: "Ctype.copy" }, { root: "Ctype.copy" }],
  [
    { function: "Ctype.copy", direction: "callers" },
    { root: "Ctype.copy", callers: true },
  ],
]) {
  test(`flame has the nodes of tree: ${JSON.stringify(query)}`, async () => {
    const { nodes, frames } = await view.api("flame", { ...query, file: COMPILER, limit: 300 });
    const tree = command("tree", COMPILER, { ...flags, limit: 300, "min-percent": 0.05 }).nodes;
    assert.ok(tree.length > 5);
    assert.deepEqual(
      nodes.map(({ frame, parent, total, self }) => [frames[frame].name, parent, total, self]),
      tree.map(({ name, parent, samples, self_samples }) => [name, parent ?? -1, samples, self_samples]),
    );
  });
}

test("zooming one side of a function narrows the other to the same stacks", async () => {
  const query = { file: COMPILER, function: "Ctype.copy", limit: 20000 };
  const callees = byPath(await view.api("flame", query));
  const callers = byPath(await view.api("flame", { ...query, direction: "callers" }));
  const atDepth = (nodes, depth) => [...nodes].filter(([path]) => path.split("\n").length === depth + 1);
  assert.ok(atDepth(callers, 2).length > 1 && atDepth(callees, 2).length > 1);

  for (const [callerPath, caller] of atDepth(callers, 2).slice(0, 3)) {
    const below = byPath(await view.api("flame", { ...query, opposite: caller.id }));
    assert.equal(below.get("").total, caller.total);
    for (const [calleePath, callee] of atDepth(callees, 2).slice(0, 3)) {
      const above = byPath(await view.api("flame", { ...query, direction: "callers", opposite: callee.id }));
      assert.equal(above.get("").total, callee.total);
      assert.equal(above.get(callerPath)?.total, below.get(calleePath)?.total);
    }
  }
});

test("a zoomed flame keeps its ids and its ancestors' counts, also under another filter", async () => {
  for (const direction of ["callees", "callers"]) {
    const query = { file: COMPILER, direction };
    const [path, { id }] = [...byPath(await view.api("flame", query))].find(([name]) => name.split("\n").length === 6);
    for (const filter of [{}, { heap: "minor" }]) {
      const whole = byPath(await view.api("flame", { ...query, ...filter, limit: 20000 }));
      const zoomed = await view.api("flame", { ...query, ...filter, node: id, limit: 3 });
      assert.equal([...byPath(zoomed).keys()][zoomed.zoomed], path);
      for (const [name, node] of byPath(zoomed)) {
        const expected = whole.get(name);
        assert.deepEqual([node.id, node.total, node.self], [expected.id, expected.total, expected.self]);
      }
    }
  }
});

test("total is the head of top", async () => {
  const query = { at: "peak", focus: "Ctype" };
  const { rows, rest, by, ...head } = command("top", COMPILER, query);
  assert.deepEqual(await view.api("total", { ...query, file: COMPILER }), head);
});

test("a search counts what --focus keeps", async () => {
  const { matched } = await view.api("flame", { file: COMPILER, search: "^Ctype\\." });
  assert.ok(matched > 0);
  assert.equal(matched, command("top", COMPILER, { focus: "^Ctype\\." }).total_samples);
});

test("each point of the chart is what top says of that moment", async () => {
  const memory = await view.api("memory", { points: 12, heap: "promoted" });
  assert.equal(memory.times_us.length, 12);
  for (const [point, time] of memory.times_us.entries()) {
    const at = `${time}us`;
    const { rows, total_bytes } = await view.api("top", { at });
    const layers = memory.sites.map(({ live }) => live[point]);
    assert.equal(memory.live[point], total_bytes);
    assert.equal(sum(layers) + memory.rest[point], total_bytes);
    assert.deepEqual(
      layers,
      memory.sites.map((site) => rows.find(({ name }) => name === site.name)?.bytes ?? 0),
    );
    assert.equal(memory.filtered[point], (await view.api("top", { at, heap: "promoted" })).total_bytes);
  }
});

test("the chart shows the peak at every zoom, with the same sites", async () => {
  const { peak_time_us: peak, peak_live_bytes } = command("info", 0).allocations;
  const whole = await view.api("memory");
  assert.equal(whole.filtered, null);
  for (const query of [{}, { points: 3 }, { from: `${peak - 5}us`, to: `${peak + 5}us` }]) {
    const memory = await view.api("memory", query);
    assert.equal(Math.max(...memory.live), peak_live_bytes);
    assert.deepEqual(
      memory.sites.map(({ name }) => name),
      whole.sites.map(({ name }) => name),
    );
  }
});

test("lifetimes agree with the filters", async () => {
  const { total, buckets, sites, rest } = await view.api("lifetimes", { file: EXACT, limit: 3 });
  const bytesOf = async (filter) => (await view.api("top", { file: EXACT, ...filter })).total_bytes;
  assert.equal(total.bytes, await bytesOf({}));
  assert.equal(total.promoted, await bytesOf({ heap: "promoted" }));
  assert.equal(total.never_collected, await bytesOf({ collected: "never" }));
  assert.equal(total.died_old, await bytesOf({ heap: "promoted,major,external", collected: "0.." }));
  for (const fate of ["died_young", "died_old", "never_collected"]) {
    assert.equal(sum(buckets.map((bucket) => bucket[fate])), total[fate]);
    assert.equal(sum([...sites, rest].map((site) => site[fate])), total[fate]);
  }
  for (const { from_us, to_us, died_young, died_old } of buckets) {
    assert.equal(died_young + died_old, await bytesOf({ lifetime: `${from_us}us..${to_us * 1000 - 1}ns` }));
  }
});

test("source has the lines of top --by line", async () => {
  const name = "rate1_main.ml";
  const { lines, text, missing } = await view.api("source", { file: EXACT, name });
  const rows = command("top", EXACT, { by: "line", inclusive: true, limit: "all" }).rows;
  const expected = rows
    .filter(({ file }) => file === name)
    .map(({ line, samples, bytes, inclusive_samples, inclusive_bytes }) => ({
      line,
      samples,
      bytes,
      total_samples: inclusive_samples,
      total_bytes: inclusive_bytes,
    }));
  assert.ok(lines.length > 1);
  assert.deepEqual(
    lines,
    expected.sort((a, b) => a.line - b.line),
  );
  assert.equal(text, null);
  assert.match(missing, /--source/);
});

test("diff is the command's, between moments and between files", async () => {
  const moments = { from: "10ms", to: "peak", by: "module", limit: 10 };
  assert.deepEqual(await view.api("diff", { ...moments, file: COMPILER }), command("diff", COMPILER, moments));
  assert.deepEqual(
    withoutWarnings(await view.api("diff", { "new-file": COMPILER, limit: 10 })),
    withoutWarnings(holdfastJson(["diff", FILES[0], FILES[COMPILER], "--limit", "10"])),
  );
});

test("a compared flame is exact on both sides, though each side is pruned", async () => {
  for (const direction of ["callees", "callers"]) {
    const query = { file: COMPILER, direction };
    const compared = await view.api("diff/flame", { ...query, from: "20ms", to: "end", limit: 200 });
    for (const [side, at] of Object.entries({ old: "20ms", new: "end" })) {
      const whole = await view.api("flame", { ...query, at, limit: 20000 });
      const nodes = byPath(whole);
      assert.ok(nodes.size > 100 && nodes.size < 20000);
      for (const [path, node] of byPath(compared)) {
        const total = nodes.get(path)?.total;
        if (total === undefined) assert.ok(node[side] < compared.nodes[0][side] / 2000);
        else assert.equal(node[side], Math.round(total * whole.bytes_per_sample));
      }
    }
    for (const [index, node] of compared.nodes.entries()) {
      const elder = compared.nodes.slice(0, index).findLast(({ parent }) => parent === node.parent);
      assert.ok(node.parent < index && (!elder || elder.total >= node.total - 1));
    }
  }
});

test("the overview names the peak and its largest site", async () => {
  const { findings } = await view.api("overview", { file: COMPILER });
  assert.match(findings[0].text, /^Live memory peaks at [\d.]+ MB/);
  assert.equal(
    findings.find(({ kind }) => kind === "site").site,
    command("top", COMPILER, { at: "peak" }).rows[0].name,
  );
  assert.match(findings.at(-1).text, /no heap snapshot/);
});

test("wrong questions get a status and a reason", async () => {
  for (const [route, query, status, reason] of [
    ["nothing", {}, 404, /no route/],
    ["top", { file: 3 }, 404, /no file 3/],
    ["top", { fcous: "x" }, 400, /no parameter "fcous"/],
    ["top", { focus: "(" }, 400, /\(/],
    ["top", { limit: "-1" }, 400, /limit/],
    ["top", { at: "nowhere" }, 404, /nowhere/],
    ["memory", { from: "2s", to: "1s" }, 400, /ends before/],
    ["memory", { to: "soon" }, 400, /takes a time/],
    ["flame", { node: 4000000000 }, 404, /no node/],
    ["flame", { direction: "up" }, 400, /callers/],
    ["source", {}, 400, /name/],
    ["heap/children", {}, 404, /no snapshot/],
  ]) {
    const response = await view.ask(route, query);
    assert.equal(response.status, status, `${route}: ${response.body}`);
    assert.match(JSON.parse(response.body).error, reason);
  }
});

if (corpus) {
  test("every trace of the corpus is charted up to its peak", async () => {
    const directory = join(corpus, "memtrace");
    const names = readdirSync(directory).filter((name) => name.endsWith(".ctf"));
    const all = await startView(names.map((name) => join(directory, name)));
    try {
      for (const [file, { info }] of (await all.api("files")).files.entries()) {
        const { live } = await all.api("memory", { file });
        const highest = Math.max(...live) / info.allocations.peak_live_bytes;
        assert.ok(highest > 0.99 && highest <= 1, `${names[file]}: ${highest}`);
        const growing = (await all.api("overview", { file })).findings.find(({ kind }) => kind === "growth");
        if (names[file].startsWith("leak-phases")) assert.equal(growing.site, "Leak_main.leak_session");
      }
    } finally {
      await all.stop();
    }
  });
}
