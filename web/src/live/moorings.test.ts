import assert from "node:assert/strict";
import { test } from "node:test";
import type { Info } from "../api/types";
import { parsePlace, withChanges } from "../state/place";
import { carryOver, castOff, keptFor } from "./moorings";

function infoOf(...snapshots: [moment: string, time_us: number, total_bytes: number][]): Info {
  const entries = snapshots.map(([moment, time_us, total_bytes]) => {
    return { name: moment.split("#")[0] ?? "", moment, time_us, total_bytes, total_blocks: 1, pid: 7, process: "7" };
  });
  return { format: "holdfast", format_version: 1, processes: [], marks: [], snapshots: entries };
}

const ONE = infoOf(["request", 10, 100]);
const TWO = infoOf(["request#1", 10, 100], ["request#2", 20, 200]);

test("only a chosen time or a snapshot in sight keeps a part, and only a selection in it the peak", () => {
  const kept = (link: string, info = ONE) => keptFor(parsePlace(link), info).join(" ");
  assert.equal(kept("#allocations?at=end&focus=x&node=4&collected=never&live=..peak"), "");
  assert.equal(kept("#overview?zoom=1s..2s"), "part");
  assert.equal(kept("#allocations?allocated=..request"), "part");
  assert.equal(kept("#heap"), "part");
  assert.equal(kept("#heap", infoOf()), "");
  assert.equal(kept("#heap?picked=3"), "part peak");
  assert.equal(kept("#compare?from=peak%231"), "part peak");
});

test("casting off leaves what any part can show", () => {
  const place = parsePlace("#allocations?at=end&focus=x&node=4&zoom=1s..2s&live=1s..");
  assert.deepEqual(withChanges(place, castOff(place)).settings, { at: "end", focus: "x", node: "4" });
});

test("a name that is repeated still means its first", () => {
  const place = parsePlace("#compare?from=request&live=request..end&zoom=1s..2s");
  assert.deepEqual(carryOver(place, ONE, TWO), { from: "request#1", live: "request#1..end" });
  assert.deepEqual(carryOver(place, ONE, ONE), {});
});

test("a selection stays in its snapshot, or goes with it", () => {
  assert.deepEqual(carryOver(parsePlace("#heap"), ONE, TWO), {});
  assert.deepEqual(carryOver(parsePlace("#heap?picked=3"), ONE, ONE), {});
  assert.deepEqual(carryOver(parsePlace("#heap?picked=3"), ONE, TWO), { snapshot: "request#1" });
  const place = parsePlace("#heap?picked=3&view=holders");
  const changes = carryOver(place, infoOf(["peak#1", 10, 100]), infoOf(["peak#1", 20, 200]));
  assert.deepEqual(withChanges(place, changes).settings, { view: "holders" });
});
