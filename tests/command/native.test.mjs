// `--heap native` in every report, on a recording of tests/record/native/leak.ml.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertRefused, fixture, holdfast, holdfastJson, holdfastText } from "../support/command.mjs";
import { temporaryDirectory } from "../support/files.mjs";
import { nativeRecording as file, NATIVE, nativeBytes } from "../support/native.mjs";

const BYTES_PER_SAMPLE = 800_000;

/** A naive replay of the events. */
function replay() {
  const live = new Map();
  const figures = { total: 0, peak: 0, end: 0 };
  for (const { event: kind, id, samples } of holdfastJson(["dump", file, ...NATIVE]).events) {
    if (kind === "alloc") live.set(id, samples * BYTES_PER_SAMPLE);
    figures.total += kind === "alloc" ? live.get(id) : 0;
    figures.end += kind === "alloc" ? live.get(id) : -live.get(id);
    figures.peak = Math.max(figures.peak, figures.end);
  }
  return figures;
}

const expected = replay();

test("totals, the peak and the end are those of the events", () => {
  assert.ok(expected.total > expected.peak && expected.peak > expected.end && expected.end > 0);
  const { native } = holdfastJson(["info", file]);
  const moments = [[], ["--at", "peak"], ["--at", "end"]];
  assert.deepEqual([native.total_bytes, native.peak_live_bytes, native.live_bytes_at_end], Object.values(expected));
  assert.deepEqual(
    moments.map((flags) => nativeBytes(file, ...flags)),
    Object.values(expected),
  );
  assert.equal(nativeBytes(file, file), 2 * expected.total);
  assert.equal(holdfastJson(["lifetimes", file, ...NATIVE]).total.never_collected, expected.end);
  assert.match(holdfastText(["top", file, ...NATIVE, "--at", "end"]), /^Live at the end, in C's memory: /);
  assert.match(holdfastText(["tree", file, ...NATIVE]), /Leak\.answer/);
  assert.match(holdfastText(["diff", file, ...NATIVE, "--from", "0s"]), /\+\d+\.\d MB .* lose /);
});

test("answers that do not ask for it have none of it", () => {
  assert.equal(holdfastJson(["total", file, "--focus", "^lose$"]).total_bytes, 0);
  assert.ok(nativeBytes(file, "--focus", "^lose$") > 0);
  assert.equal(holdfastJson(["total", file]).total_bytes, holdfastJson(["info", file]).allocations.total_bytes);
});

test("check holds it to budgets", () => {
  const status = (...flags) => holdfast(["check", file, ...NATIVE, ...flags]).status;
  const verdict = (flag) => JSON.parse(holdfast(["check", file, ...NATIVE, flag, "1MB", "--json"]).stdout).checks[0];
  assert.deepEqual([verdict("--max-peak").bytes, verdict("--max-allocated").bytes], [expected.peak, expected.total]);
  assert.deepEqual([status("--max-peak", "1MB"), status("--max-peak", "40MB"), status("--baseline", file)], [1, 0, 0]);
});

test("exports have it", () => {
  const exported = (format) => {
    const path = join(temporaryDirectory(), "exported");
    holdfastText(["export", file, ...NATIVE, "--to", format, "-o", path]);
    return path;
  };
  for (const format of ["memtrace", "folded"])
    assert.match(holdfastText(["top", exported(format), ...(format === "folded" ? ["--cpu"] : [])]), /borrow/);
  assert.equal(holdfastJson(["total", exported("memtrace")]).total_bytes, expected.total);
  const rows = readFileSync(exported("csv"), "utf8").trim().split("\n").slice(1);
  assert.equal(
    rows.reduce((sum, row) => sum + Number(/,native,\d+,\d+,(\d+),/.exec(row)[1]), 0),
    expected.total,
  );
  for (const format of ["speedscope", "firefox"]) assert.match(readFileSync(exported(format), "utf8"), /"borrow"/);
});

test("what cannot be answered is refused", () => {
  assertRefused(["top", file, "--heap", "native,major"], 2, /a measure of its own/);
  assertRefused(["top", file, ...NATIVE, "--domain", "0"], 2, /--domain does not go with --heap native/);
  assertRefused(["check", file, ...NATIVE, "--max-owned", "Leak=1MB"], 2, /--heap takes only native here/);
  assertRefused(["top", fixture("heap/shop.holdfast"), ...NATIVE], 1, /shop\.holdfast has no samples of C's memory/);
});

test("a damaged chunk of it is a warning, and spares the heap's samples", () => {
  const bytes = readFileSync(file);
  const events = bytes.indexOf(Buffer.from([0x89, 0x48, 0x46, 0x54, 1, 0, 0x01, 0x08]));
  bytes[events + 42] ^= 0xff;
  const damaged = join(temporaryDirectory(), "damaged.holdfast");
  writeFileSync(damaged, bytes);
  const answer = holdfastJson(["total", damaged, ...NATIVE]);
  assert.match(answer.warnings.join(), /checksum is wrong.*lost some native allocations/);
  assert.ok(answer.total_bytes < expected.total);
  assert.equal(holdfastJson(["total", damaged]).total_bytes, holdfastJson(["total", file]).total_bytes);
});
