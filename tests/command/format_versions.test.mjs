// A recording of each format version stays readable. tests/fixtures/heap has one of version 1 with snapshots.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fixture, holdfastJson } from "../support/command.mjs";
import { startView } from "../support/view.mjs";

test("version 1: allocations, a mark, CPU samples and both streams of a timeline", () => {
  const file = fixture("recording/version-1.holdfast");
  const { format_version, processes, marks, allocations, cpu, timeline, warnings } = holdfastJson(["info", file]);
  assert.deepEqual([format_version, warnings], [1, []]);
  assert.deepEqual(
    processes.map(({ pid, command_line }) => [pid, command_line]),
    [[13954, "./main.exe"]],
  );
  assert.deepEqual(
    marks.map(({ name, time_us }) => [name, time_us]),
    [["built", 54361]],
  );
  assert.deepEqual([allocations.total_samples, cpu.samples, cpu.complete_stacks, timeline.events], [60, 66, 66, 367]);

  const first = (...flags) => holdfastJson(["top", file, ...flags]).rows.map(({ name, samples }) => [name, samples])[0];
  assert.deepEqual(first("--at", "built"), ["Stdlib__List.init", 60]);
  assert.deepEqual(first("--cpu"), ["Work.three", 33]);
  assert.equal(holdfastJson(["gc", file]).pauses, 6);
});

// The last part of a capped recording of tests/record/recording/service.ml.
test("version 1: blocks that are carried over are live, but not allocated", async () => {
  const file = fixture("recording/version-1-continued.holdfast.zst");
  const { continued, allocations, warnings } = holdfastJson(["info", file]);
  assert.deepEqual([continued, allocations.total_samples, warnings], [true, 4216, []]);
  assert.equal(holdfastJson(["top", file, "--focus", "Service.load"]).total_samples, 0);
  const loaded = holdfastJson(["top", file, "--focus", "Service.load", "--at", "end"]);
  assert.ok(Math.abs(loaded.total_bytes - 4_000_000) < loaded.total_error_bytes);

  const view = await startView([file]);
  const { filtered } = await view.api("memory", { focus: "Service.load" });
  const { total_samples } = await view.api("total");
  await view.stop();
  assert.deepEqual([filtered.at(-1), total_samples], [loaded.total_bytes, 4216]);
});
