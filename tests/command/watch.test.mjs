// `holdfast watch` on files whose programs have ended, and on what it cannot watch.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertRefused, fixture, holdfastJson, holdfastText } from "../support/command.mjs";
import { temporaryDirectory } from "../support/files.mjs";

const SHOP = fixture("heap/shop.holdfast");

test("a finished recording gives one report, with the figures of the other commands", () => {
  const report = holdfastJson(["watch", SHOP]);
  assert.deepEqual([report.running, report.processes, report.gc_percent], [false, 0, null]);
  assert.equal(report.live_bytes, holdfastJson(["top", SHOP, "--at", "end"]).total_bytes);

  const { name } = holdfastJson(["info", SHOP]).snapshots.at(-1);
  const heap = holdfastJson(["heap", SHOP, "--by", "owner", "--at", name]);
  assert.deepEqual([report.snapshot.name, report.snapshot.bytes], [name, heap.total_bytes + heap.total_outside_bytes]);
  assert.match(holdfastText(["watch", SHOP]), /^0:00 {2}resident .* {2}owner .* {2}ended\n$/);
});

test("what cannot be watched is refused", () => {
  const directory = temporaryDirectory();
  writeFileSync(join(directory, "notes"), "\x01".repeat(100));
  assertRefused(["watch", join(directory, "absent")], 1, /absent: there is no such file/);
  assertRefused(["watch", join(directory, "notes")], 1, /notes: not a format that holdfast reads/);
  assertRefused(["watch", directory], 2, /only an ordinary file/);
  assertRefused(["watch", fixture("memtrace/rate1-5.3.ctf")], 1, /only holdfast's own recordings/);
  assertRefused(["watch", fixture("recording/version-1-continued.holdfast.zst")], 2, /compressed/);
  assertRefused(["watch", `${process.pid}`], 1, /is not being recorded here/);
  assertRefused(["watch", SHOP, "--interval", "0"], 2, /--interval takes a time/);
  assertRefused(["watch", SHOP, "--count", "0"], 2, /--count/);
});
