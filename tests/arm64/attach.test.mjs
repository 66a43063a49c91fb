// Snapshots by line, by pid and by core on an arm64 kernel.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build, heap, largeRoots, lineOf } from "../support/outside.mjs";
import { compiler, inMachine } from "./machine.mjs";

const census = (...args) => heap(...args).rows.map(({ name, blocks, bytes }) => ({ name, blocks, bytes }));
const roots = (...args) => largeRoots(...args).map((row) => row.replace(/paused\.ml:\d+/, ""));

test("a snapshot by line, on request, by pid and by core agree with Holdfast.snapshot", () => {
  const line = lineOf("paused.ml", "paused");
  const { cwd } = inMachine(
    `start "$HOLDFAST_BINARY" run -q -o inside.holdfast --rate 0 --snapshot "$2" -- "$1"
    wait_for '[ -s output ]'
    holdfast snapshot -q --pid $(cat output) -o asked.holdfast
    finish

    rm /tmp/input.$$
    echo /tmp/core.%p >/proc/sys/kernel/core_pattern
    ulimit -c unlimited
    start "$1"
    wait_for '[ -s output ] && grep -q "(sleeping)" /proc/$started/status'
    holdfast snapshot -q --pid $started --wait 120s -o attached.holdfast
    kill -ABRT $started; wait $started || trap - EXIT
    holdfast snapshot -q --core /tmp/core.$started --exe "$1" -o core.holdfast
    rm /tmp/core.$started`,
    build(compiler, ["paused.ml"], ["holdfast"]),
    line,
  );
  const [inside, ...others] = ["inside", "asked", "attached", "core"].map((name) => join(cwd, `${name}.holdfast`));
  assert.deepEqual(
    roots(inside, "--at", "inside").map((row) => row.split(" ", 2).join(" ")),
    ["17 stack", "16 stack", "15 stack", "14 c-root", "13 finaliser", "12 finaliser", "11 global"],
  );
  for (const [file, ...at] of [[inside, "--at", line], ...others.map((other) => [other])]) {
    assert.deepEqual(roots(file, ...at), roots(inside, "--at", "inside"), file);
  }
  assert.deepEqual(census(inside, "type", "--at", line), census(inside, "type", "--at", "inside"));
  assert.deepEqual(census(others[2], "type"), census(others[1], "type"));
});

test("50 snapshots by pid catch busy threads or domains where even their registers are exact", () => {
  const { cwd } = inMachine(
    `start "$1"
    wait_for '[ "$(cat output)" = .. ]'
    for round in $(seq 50); do holdfast snapshot -q --names off --pid $started --wait 120s -o $round.holdfast; done
    finish`,
    build(compiler, ["spinning.ml"]),
  );
  assert.equal(readFileSync(join(cwd, "output"), "utf8"), "..done\n");
  const files = readdirSync(cwd).filter((name) => name.endsWith(".holdfast"));
  assert.equal(files.length, 50);
  for (const name of files) {
    const { rows, warnings } = heap(join(cwd, name), "type");
    assert.deepEqual(warnings, []);
    const cells = rows.find((row) => row.name === "list").blocks;
    assert.ok(cells >= 19_998 && cells < 20_050, `${cells} cells`);
    assert.equal(Math.floor(rows.find((row) => row.name === "array").bytes / 56_000), 2);
  }
});
