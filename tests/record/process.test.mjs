// The parts of a process's resident size, against what a program is known to have done and what the kernel says.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { binary, holdfast, holdfastJson, holdfastText } from "../support/command.mjs";
import { assertFits, nextCommands, unwrapped } from "../support/first_screen.mjs";
import { assertEstimate } from "../support/native.mjs";
import { compile, compilers, root, temporaryDirectory } from "../support/ocaml.mjs";

const MB = 1e6;
const SOURCES = ["sizes_stubs.c", "sizes.ml"].map((name) => `tests/record/process/${name}`);

/** What the runtime, the C library and the recorder may add to a part. */
const SLACK = 5 * MB;

const hasSampler = existsSync(join(binary, "../holdfast-native.so"));
const lines = readFileSync(join(root, SOURCES[1]), "utf8").split("\n");
const lineOf = (text) => `sizes.ml:${lines.findIndex((line) => line.includes(text)) + 1}`;
const GROWTH_SNAPSHOTS = ['"before "', '"after "'].flatMap((text) => ["--snapshot", lineOf(text)]);
const sum = (rows, key) => rows.reduce((total, row) => total + row[key], 0);
const partOf = ({ parts }, key, field = "bytes") => parts.find((part) => part.key === key)?.[field] ?? 0;

function assertNear(bytes, expected, slack = SLACK) {
  assert.ok(Math.abs(bytes - expected) <= slack, `${bytes} is not near ${expected}`);
}

for (const compiler of compilers) {
  const { name } = compiler;

  // musl's allocator gives no figures.
  const isMusl = name.includes("musl");
  const cPart = isMusl ? "other" : "c";
  let program;

  const record = (scenario, ...flags) => recordIn({}, scenario, ...flags);

  function recordIn(env, scenario, ...flags) {
    program ??= compile(compiler, { sources: SOURCES, packages: ["unix"] });
    const file = join(temporaryDirectory(), "out.holdfast");
    const { stdout, stderr } = holdfast(
      ["run", "--names", "off", "--seed", "1", "-o", file, ...flags, "--", program, scenario],
      { env },
    );
    const explained = holdfastJson(["explain", file]);
    const peak = explained.resident_peak;
    assert.equal(sum(peak.parts, "bytes"), peak.resident_bytes);
    assertFits(stderr.replaceAll(file, "FILE"));
    const mark = 1024 * Number(/\d*$/.exec(stdout)[0]);
    return { file, screen: stderr, words: unwrapped(stderr), explained, peak, mark };
  }

  test(`${name}: memory that C lost comes first, and no small list is blamed for it`, () => {
    const { file, screen, words, peak, mark } = record("lose");
    assertNear(peak.resident_bytes, mark, 2 * MB);
    assertNear(partOf(peak, cPart), 60 * MB);
    assert.ok(partOf(peak, "static_data") > 0 && partOf(peak, "static_data") < SLACK);
    assert.match(words, /--native/);
    assert.match(holdfast(["check", file, "--max-peak", "20MB"]).stderr, /outside the heap.*--max-rss/);
    if (isMusl) return assert.equal(partOf(peak, "c"), 0);
    assert.match(words, /^The process reached [\d.]+ MB at [^:]+: (59|6\d)\.\d MB allocated by C/);
    assert.doesNotMatch(screen, /Sizes/);
    assert.deepEqual(nextCommands(screen)[0].slice(0, 2), ["run", "--native"]);
  });

  test(`${name}: a peak that is gone before anybody looks is the kernel's, and breaks a budget`, () => {
    const { file, peak, mark } = record("borrow");
    assert.ok(mark > 80 * MB);
    assertNear(peak.resident_bytes, mark, 2 * MB);
    assert.equal(holdfastJson(["info", file]).allocations.peak_resident_bytes, peak.resident_bytes);

    const broken = holdfast(["check", file, "--max-rss", "70MB", "--json"]);
    const [verdict] = JSON.parse(broken.stdout).checks;
    assert.deepEqual([broken.status, verdict.bytes, verdict.exact], [1, peak.resident_bytes, true]);
    assert.equal(sum(verdict.explanation.parts, "bytes"), verdict.bytes);
    assert.match(holdfastText(["check", file, "--max-rss", `${peak.resident_bytes}`]), /^ok /);
  });

  test(`${name}: memory that was never touched is no part of the process`, () => {
    const { words, peak } = record("reserve");
    assertNear(partOf(peak, "live") + partOf(peak, "live_and_garbage"), 20 * MB);
    for (const key of ["c", "minor_heaps"]) assert.ok(partOf(peak, key) < SLACK, key);
    assert.doesNotMatch(words, /--native|minor_heap_size/);
  });

  test(`${name}: a large minor heap and garbage each get their setting`, () => {
    const minor = record("minor");

    // OCaml 5 may collect when it is half full.
    assert.ok(minor.mark > 32 * MB);
    assertNear(partOf(minor.peak, "minor_heaps") + partOf(minor.peak, "mapped_files"), minor.mark);
    assert.match(minor.words, /MB minor heaps.*minor_heap_size is 8,0\d\d,\d{3} words.*OCAMLRUNPARAM=s=/);

    const { peak, words } = record("garbage", "--snapshot", "exit");
    const spare = sum(
      peak.parts.filter(({ key }) => /garbage|^free$/.test(key)),
      "bytes",
    );
    assertNear(spare, 60 * MB);

    // musl rounds each block up to a size class, and tells nobody.
    assert.ok(partOf(peak, cPart) < SLACK + (isMusl ? spare / 8 : 0), words);
    assert.match(words, /garbage and free heap.*space_overhead below today's 400/);
  });

  test(`${name}: dead Bigarrays that the GC was not told of`, { skip: compiler.hasDomains && "it is told" }, () => {
    for (const [scenario, key] of [
      ["pictures", "dead_outside"],
      ["pictures-collected", "live_and_dead_outside"],
    ]) {
      const { peak, words } = record(scenario, "--snapshot", "exit");
      assertNear(partOf(peak, key), 60 * MB);
      assert.match(words, /MB in (dead )?Bigarrays.*The GC was not told/);
    }
  });

  test(`${name}: what custom blocks declare is held, not C's, and counts for --max-peak`, () => {
    const { file, peak, words } = record("handles", "--rate", "1e-2", "--snapshot", "exit");
    assertNear(partOf(peak, "outside"), 60 * MB);
    assert.doesNotMatch(words, /--native|dead/);
    assert.equal(holdfast(["check", file, "--max-peak", "20MB"]).status, 1);
  });

  test(`${name}: diff gives each part's growth and its rate`, () => {
    const { file } = record("grow", ...GROWTH_SNAPSHOTS);
    const { process: change, snapshots, rows } = holdfastJson(["diff", file]);
    const seconds = (snapshots[1].time_us - snapshots[0].time_us) / 1e6;
    assert.equal(sum(change.parts, "delta_bytes"), change.delta_bytes);
    assertNear(partOf(change, "live", "delta_bytes"), 8 * MB, 0.1 * MB);
    assertNear(partOf(change, cPart, "delta_bytes"), 30 * MB);
    for (const row of [change, rows[0], ...change.parts])
      assertNear(row.bytes_per_second * seconds, row.delta_bytes, 0.1 * MB);
    assert.match(holdfastText(["diff", file]), /^ {2}(allocated by C|other) .* \+[\d.]+ MB +\+[\d.]+ [kMG]B\/s$/m);

    const [from, to] = snapshots.map(({ time_us }) => `${time_us + 1}us`);
    const sampled = holdfastJson(["diff", file, "--from", from, "--to", to, "--by", "function"]);
    assertNear(partOf(sampled.process, cPart, "delta_bytes"), 30 * MB);
    assert.equal(holdfastJson(["diff", file, file]).process?.bytes_per_second ?? null, null);
  });

  test(`${name}: three leaks in OCaml and one in C are on one short screen`, () => {
    for (const flags of hasSampler ? [[], ["--native"]] : [[]]) {
      const { screen, words, explained } = record("serve", ...flags);
      for (const { name } of explained.owners.slice(0, 3)) assert.ok(screen.includes(`\n  ${name}`), screen);
      assert.deepEqual(
        explained.owners.slice(0, 3).map(({ bytes }) => Math.round(bytes / MB)),
        [15, 5, 4],
      );
      assert.ok(screen.split("\n").length <= 30, screen);
      assert.match(words, flags.length > 0 ? /by lose_block.* < Sizes\.lose .*may be a leak/ : /--native/);
      if (flags.length === 0) continue;
      assertEstimate(explained.c_sites[0].bytes, 60 * MB);
      assertEstimate(holdfastJson(nextCommands(screen)[0]).total_bytes, 60 * MB);
    }
  });

  test(`${name}: with --native, a brief peak and a growth have their C functions`, { skip: !hasSampler }, () => {
    const { peak, explained } = record("borrow", "--native");
    assert.equal(explained.c_sites[0].allocator, "borrow_block");
    assertEstimate(partOf(peak, "c"), 80 * MB);

    const { file } = record("grow", "--native", ...GROWTH_SNAPSHOTS);
    const [site] = holdfastJson(["diff", file]).process.c_sites;
    assert.deepEqual([site.allocator, site.caller], ["lose_block", "Sizes.lose"]);
    assertEstimate(site.delta_bytes, 30 * MB);
  });

  test(`${name}: jemalloc says what C has`, { skip: process.env.HOLDFAST_OCAML && "it needs Debian's own" }, () => {
    const { peak } = recordIn({ LD_PRELOAD: "libjemalloc.so.2" }, "lose");
    assertNear(partOf(peak, "c"), 60 * MB, 2 * SLACK);
  });

  test(`${name}: the largest process leads, although another has the largest heap`, () => {
    const { file, explained, peak } = record("child");
    assert.notEqual(peak.pid, explained.processes[0].pid);
    assertNear(partOf(peak, cPart), 60 * MB);
    const budget = ["check", file, "--max-rss", "40MB"];
    assert.match(holdfast(budget).stdout, new RegExp(`^FAILED .* of pid ${peak.pid}: `));
    assert.match(holdfastText([...budget, "--process", `${explained.processes[0].pid}`]), /^ok /);
  });

  test(`${name}: a process that was killed passes no budget on its size`, () => {
    const { status, stdout } = holdfast(["check", record("killed", ...GROWTH_SNAPSHOTS).file, "--max-rss", "1GB"]);
    assert.equal(status, 1);
    assert.match(stdout, /cannot be decided: the process was killed/);
  });
}
