// Compares holdfast's reading of an eventlog with the text that `ghc-events show` prints for it.
import assert from "node:assert/strict";
import { holdfastJson } from "./command.mjs";

const add = (table, name, amount) => {
  table[name] = (table[name] ?? 0) + amount;
};

export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** A band's innermost name, from its label as GHC prints it. */
export const innermostOfLabel = (label) =>
  /^\(\d+\)./.test(label) ? label.replace(/^\(\d+\)/, "").split("/")[0] : label;

function parseEvents(shown) {
  const lines = shown.slice(shown.indexOf("\nEvents:\n")).matchAll(/^ *(\d+): (?:cap (\d+): )?(.*)$/gm);
  return [...lines].map(([, time, capability, text]) => ({ time: Number(time), capability, text }));
}

function matches(events, pattern) {
  return events.flatMap((event) => {
    const found = pattern.exec(event.text);
    return found ? [{ ...event, parts: found.slice(1) }] : [];
  });
}

/** Gives the innermost name of a stack of cost centres' numbers. */
function stackNamer(events) {
  const names = new Map();
  for (const { parts } of matches(events, /^cost centre (\d+) (\S+) in (\S+) at/)) {
    const [number, label, module] = parts;
    names.set(number, label === module ? label : `${module}.${label}`);
  }
  return (stack) => (stack.trim() ? names.get(stack.trim().split(",")[0]) : "MAIN");
}

function parseCensuses(events) {
  const nameOf = stackNamer(events);
  const censuses = [];
  for (const { time, text } of events) {
    const start = /^start heap prof sample \d+(?: at time (\d+))?/.exec(text);
    const band = /^heap prof sample \d+, residency (\d+), (label|cost centre stack) ?(.*)/.exec(text);
    if (start) censuses.push({ time: Number(start[1] ?? time), bands: {} });
    if (band && band[1] !== "0") {
      add(censuses.at(-1).bands, band[2] === "label" ? innermostOfLabel(band[3]) : nameOf(band[3]), Number(band[1]));
    }
  }
  return censuses;
}

function pauseLengths(events) {
  const starts = new Map();
  return matches(events, /^(starting|finished) GC$/).flatMap(({ time, capability, parts }) => {
    if (parts[0] === "finished") return starts.has(capability) ? [time - starts.get(capability)] : [];
    starts.set(capability, time);
    return [];
  });
}

export function topTable(path, key, ...flags) {
  const { rows } = holdfastJson(["top", path, "--limit", "all", ...flags]);
  return Object.fromEntries(rows.map((row) => [row.name, row[key]]));
}

/** Checks the peak, and the bands of the first, the middle, the last and the largest census. */
export function assertCensuses(path, censuses) {
  const totals = censuses.map(({ bands }) => sum(Object.values(bands)));
  const peak = Math.max(...totals);
  const { census, allocations } = holdfastJson(["info", path]);
  assert.deepEqual([census.peak_bytes, census.bytes_at_end, allocations], [peak, totals.at(-1), undefined]);
  assert.deepEqual(topTable(path, "bytes"), censuses[totals.indexOf(peak)].bands);
  for (const { time, bands } of new Set([censuses[0], censuses[censuses.length >> 1], censuses.at(-1)])) {
    assert.deepEqual(topTable(path, "bytes", "--at", `${time}ns`), bands);
  }
}

export function assertAgreesWithGhcEvents(path, shown) {
  const events = parseEvents(shown);
  const info = holdfastJson(["info", path]);
  assert.equal(info.format, "eventlog");
  assert.equal(info.timeline.events, events.length);
  assert.equal(
    info.timeline.tasks,
    new Set(
      matches(events, /^(?:creating |running |stopping |waking up |(?=.* has label))thread (\d+)/).map(
        ({ parts }) => parts[0],
      ),
    ).size,
  );
  assert.equal(info.processes[0].pid, Number(matches(events, /^capset \d+: pid (\d+)/)[0]?.parts[0] ?? 0));
  assert.deepEqual(
    info.marks.map(({ name, time_us }) => [name, time_us]),
    matches(events, /^marker: (.*)/).map(({ time, parts }) => [parts[0], Math.floor(time / 1000)]),
  );

  const pauses = pauseLengths(events);
  if (pauses.length > 0) {
    const collections = holdfastJson(["gc", path]).phases.filter(({ name }) => /^(generation|collection)/.test(name));
    assert.deepEqual(
      [sum(collections.map(({ count }) => count)), sum(collections.map(({ total_ns }) => total_ns))],
      [pauses.length, sum(pauses)],
    );
  }

  const censuses = parseCensuses(events);
  if (censuses.length > 0) assertCensuses(path, censuses);
  else assert.equal(info.census, undefined);

  const nameOf = stackNamer(events);
  const samples = {};
  for (const { parts } of matches(events, /^cap no \d+, prof sample \d+, cost centre stack ?(.*)/))
    add(samples, nameOf(parts[0]), 1);
  assert.deepEqual(info.cpu ? topTable(path, "samples", "--cpu") : {}, samples);
  return info;
}
