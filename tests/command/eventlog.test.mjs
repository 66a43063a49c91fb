import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { assertRefused, corpus, fixture, holdfastJson } from "../support/command.mjs";
import { assertAgreesWithGhcEvents, topTable } from "../support/ghc_events.mjs";

const unpacked = (name) => gunzipSync(readFileSync(fixture("ghc", `${name}.gz`)));

function samples() {
  if (!corpus) {
    const names = readdirSync(fixture("ghc")).filter((name) => name.endsWith(".eventlog.gz"));
    return names.map((name) => [name, fixture("ghc", name), unpacked(name.replace(/gz$/, "txt")).toString()]);
  }
  const names = readdirSync(join(corpus, "ghc")).filter((name) => name.endsWith(".eventlog"));
  return names.map((name) => [
    name,
    join(corpus, "ghc", name),
    readFileSync(join(corpus, "ghc/expected", `${name}.txt`), "utf8"),
  ]);
}

for (const [name, path, shown] of samples()) {
  test(`${name} agrees with ghc-events`, () => {
    const { warnings, timeline, processes } = assertAgreesWithGhcEvents(path, shown);
    assert.deepEqual(warnings, []);

    // With --process, the totals come from a reading of the timeline, and not from the count at opening.
    const read = holdfastJson(["info", path, "--process", String(processes[0].pid)]).timeline;
    assert.deepEqual(read, timeline);
  });
}

test("a census has the same bands as its .hp twin", () => {
  assert.deepEqual(
    topTable(fixture("ghc", "leak-hT.eventlog.gz"), "bytes"),
    topTable(fixture("ghc", "leak-hT.hp"), "bytes"),
  );
});

test("cost centres give stacks and lines, and capabilities are threads", () => {
  const log = fixture("ghc", "workers-time.eventlog.gz");
  const { nodes } = holdfastJson(["tree", log, "--cpu", "--callers", "--root", "Main.build"]);
  assert.deepEqual(
    nodes.map(({ name, file, line, samples }) => `${name} ${file}:${line} ${samples}`),
    [
      "Main.build Workers.hs:9 111",
      "Main.main.\\.m Workers.hs:21 111",
      "Main.main.\\ Workers.hs:17 111",
      "Main.main Workers.hs:15 111",
    ],
  );
  assert.equal(holdfastJson(["top", log, "--cpu", "--thread", "1"]).total_samples, 570);
});

const number = (width, value) =>
  Buffer.from(
    BigInt(value)
      .toString(16)
      .padStart(2 * width, "0"),
    "hex",
  );
const texts = (...strings) => Buffer.from(strings.map((text) => `${text}\0`).join(""));
const VARIABLE = 0xffff;
const SIZES = {
  0: 4,
  9: 0,
  10: 0,
  18: 14,
  160: VARIABLE,
  162: 8,
  164: VARIABLE,
  165: 8,
  169: VARIABLE,
  900: 3,
  901: VARIABLE,
};

function event(type, time, ...parts) {
  const payload = Buffer.concat(parts);
  return Buffer.concat([
    number(2, type),
    number(8, time),
    ...(SIZES[type] === VARIABLE ? [number(2, payload.length)] : []),
    payload,
  ]);
}

function block(capability, ...events) {
  const body = Buffer.concat(events);
  return Buffer.concat([event(18, 0, number(4, body.length + 24), number(8, 0), number(2, capability)), body]);
}

function log(...blocks) {
  const types = Object.entries(SIZES).flatMap(([type, size]) => [
    texts("etb"),
    number(2, type),
    number(2, size),
    number(8, 0),
    texts("ete"),
  ]);
  return Buffer.concat([Buffer.from("hdrbhetb"), ...types, Buffer.from("hetehdredatb"), ...blocks, number(2, 0xffff)]);
}

const band = (time, bytes, label) => event(164, time, number(1, 0), number(8, bytes), texts(label));
const census = (time, ...bands) => [
  event(162, time, number(8, 0)),
  ...bands.map((parts) => band(time, ...parts)),
  event(165, time, number(8, 0)),
];
const ask = (input, command, ...flags) => holdfastJson([command, "-", ...flags], { input });

test("bands of info tables get their source positions", () => {
  const byInfoTable = event(160, 1, number(1, 0), number(8, 0), number(4, 8), texts("", "", "", "", "", "", ""));
  const table = event(
    169,
    9,
    number(8, 0x40a0),
    texts("sat_s1_info", "15", "[Int]", "go", "Data.Queue", "C:\\src\\Data\\Queue.hs:(12,1)-(14,9)"),
  );
  const input = log(block(0xffff, byInfoTable, ...census(5, [800, "0x40a0"], [16, "0x77"]), table));
  assert.deepEqual(
    ask(input, "top").rows.map(({ name, file, line, bytes }) => [name, file, line, bytes]),
    [
      ["Data.Queue.go :: [Int]", "C:\\src\\Data\\Queue.hs", 12, 800],
      ["0x77", undefined, undefined, 16],
    ],
  );
});

test("a module's name has dots", () => {
  const bands = ["containers-0.6:Data.Map.Internal.Bin", "Data.Queue.push.go", "Main.CAF", "THUNK"];
  const { rows } = ask(
    log(block(0xffff, ...census(5, ...bands.map((label, index) => [80 - index, label])))),
    "top",
    "--by",
    "module",
  );
  assert.deepEqual(
    rows.map(({ name }) => name),
    ["containers-0.6:Data.Map.Internal", "Data.Queue", "Main", "THUNK"],
  );
});

test("blocks are merged by time, and unknown events are stepped over", () => {
  const later = block(0, event(9, 500), event(900, 510, number(3, 1)), event(10, 600));
  const earlier = block(1, event(9, 100), event(901, 110, texts("new")), event(10, 130));
  const input = log(later, earlier);
  const { timeline, warnings } = ask(input, "info");
  assert.deepEqual([timeline.events, timeline.lanes, timeline.duration_ns, warnings], [6, 2, 500, []]);
  assert.equal(ask(input, "gc").phases[0].total_ns, 130);
});

test("damage loses the rest of its block and no more", () => {
  const { timeline, warnings } = ask(
    log(block(0, event(9, 1), event(77, 2), event(10, 3)), block(1, event(9, 4))),
    "info",
  );
  assert.equal(timeline.events, 2);
  assert.match(warnings.join(), /the event at byte \d+ is of a type that the header does not list; lost 20 bytes/);
});

test("a cut log gives its whole censuses", () => {
  const whole = log(block(0xffff, ...census(5, [800, "A"]), ...census(9, [900, "A"], [100, "B"])));
  assert.equal(ask(whole, "top").total_bytes, 1000);
  const { total_bytes, warnings } = ask(whole.subarray(0, -25), "top");
  assert.equal(total_bytes, 800);
  assert.match(warnings.join(), /cut at byte.*last census may not be whole/);
  assertRefused(["info", "-"], 1, /header is cut or damaged at byte/, { input: whole.subarray(0, 40) });
});
