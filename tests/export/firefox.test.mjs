// Exports in the Firefox Profiler's own loader and call tree, through its command line.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { exported, heapBy, SHOP, sumsByName, TRACE, topBy, WITH_CPU } from "../support/exports.mjs";
import { temporaryDirectory } from "../support/files.mjs";
import { npmPath } from "./consumers.mjs";

/** Calls `use` with a function that asks the profiler about the export. */
async function withProfiler(input, flags, use) {
  const path = exported(input, "firefox", flags, "json");
  assert.equal(JSON.parse(readFileSync(path)).meta.symbolicated, true, "it would ask a symbol server");
  const env = { ...process.env, PROFILER_CLI_SESSION_DIR: temporaryDirectory(), PROFILER_CLI_NO_SYMBOLICATE: "1" };
  const script = npmPath("@firefox-devtools/profiler-cli/dist/profiler-cli.js");
  const run = (...args) =>
    spawnSync(process.execPath, [script, ...args, "--session", "test"], { env, encoding: "utf8" });
  try {
    // `load` waits only half a second for its daemon, which then starts all the same.
    let loaded = run("load", path);
    const isStarting = /did not become ready/.test(loaded.stderr);
    for (let tries = 0; isStarting && loaded.status !== 0 && tries < 120; tries++) {
      await sleep(1000);
      loaded = run("status");
    }
    assert.equal(loaded.status, 0, loaded.stderr);
    use((...args) => {
      const result = run(...args, "--json");
      assert.equal(result.status, 0, result.stderr);
      return JSON.parse(result.stdout);
    });
  } finally {
    run("stop");
  }
}

const functionsOf = (ask, ...flags) => ask("thread", "functions", "--limit", "0", ...flags);
const sums = ({ functions }, key) => sumsByName(functions.map((row) => [row.name, row[key]]));

test("allocations are weighed in bytes", () =>
  withProfiler(TRACE, ["--ignore", "Buffer"], (ask) => {
    const table = functionsOf(ask);
    assert.equal(table.weightType, "bytes");
    assert.deepEqual(sums(table, "selfSamples"), topBy("bytes", TRACE, ["--ignore", "Buffer"]));
    const totals = sums(table, "totalSamples");
    for (const [name, bytes] of Object.entries(
      topBy("inclusive_bytes", TRACE, ["--ignore", "Buffer", "--inclusive"]),
    )) {
      assert.equal(totals[name], bytes, name);
    }
  }));

test("CPU samples keep their thread and their time, and marks are markers", () =>
  withProfiler(WITH_CPU, ["--cpu"], (ask) => {
    const second = functionsOf(ask, "--thread", "t-1");
    assert.equal(second.friendlyThreadName, "main.exe 13954, thread 13958");
    assert.deepEqual(sums(second, "selfSamples"), topBy("samples", WITH_CPU, ["--cpu", "--thread", "13958"]));

    const [marker] = ask("thread", "markers", "--thread", "t-0").byType[0].topMarkers;
    assert.equal(marker.label, "built");
    ask("zoom", "push", `0,${marker.start / 1000}`);
    assert.deepEqual(
      sums(functionsOf(ask, "--thread", "t-0"), "selfSamples"),
      topBy("samples", WITH_CPU, ["--cpu", "--thread", "13954", "--during", "..built"]),
    );
  }));

test("a snapshot's holders have what they retain", () =>
  withProfiler(SHOP, ["--retained"], (ask) => {
    const holders = Object.entries(sums(functionsOf(ask), "totalSamples")).filter(([name]) => /\)$/.test(name));
    assert.deepEqual(sumsByName(holders), heapBy("bytes", SHOP));
  }));
