// memtrace exports of what the format has no place for. holdfast's own reader checks them.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fixture, holdfast, holdfastJson } from "../support/command.mjs";
import { COMPILER, exported, SHOP, topBy, WITH_CPU } from "../support/exports.mjs";
import { temporaryDirectory } from "../support/files.mjs";

function exportWithWarning(input, warning) {
  const path = join(temporaryDirectory(), "export.ctf");
  const result = holdfast(["export", input, "--to", "memtrace", "-o", path]);
  assert.equal(result.status, 0);
  assert.match(result.stderr, warning);
  return path;
}

test("a repaired trace and one with domains become sound ones in format 2", () => {
  for (const input of [COMPILER, fixture("memtrace", "domains-v3-5.3.ctf.zst")]) {
    const path = exported(input, "memtrace");
    const { allocations, warnings } = holdfastJson(["info", path]);
    assert.deepEqual([readFileSync(path).readUInt16LE(28), warnings], [2, []]);
    assert.deepEqual(allocations, holdfastJson(["info", input]).allocations);
    const flags = ["--at", "peak", "--by", "line"];
    assert.deepEqual(topBy("samples", path, flags), topBy("samples", input, flags));
  }
});

test("merged processes keep their peak, and --process picks one", () => {
  const both = join(temporaryDirectory(), "both.holdfast");
  writeFileSync(both, Buffer.concat([readFileSync(SHOP), readFileSync(WITH_CPU)]));
  const merged = exportWithWarning(both, /a memtrace trace has one process/);
  assert.deepEqual(topBy("bytes", merged, ["--at", "peak"]), topBy("bytes", both, ["--at", "peak"]));

  const one = exported(both, "memtrace", ["--process", "main.exe"]);
  assert.equal(readFileSync(one).readBigUInt64LE(30), 13954n);
  assert.deepEqual(topBy("bytes", one, ["--at", "end"]), topBy("bytes", WITH_CPU, ["--at", "end"]));
});

test("a stack that is too deep keeps its innermost function", () => {
  const input = fixture("memtrace", "deep-recursion-4.14.ctf");
  assert.deepEqual(topBy("samples", exportWithWarning(input, /lose their middle/)), topBy("samples", input));
});
