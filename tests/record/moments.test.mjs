// The moments that are hard to snapshot: a peak, the middle of a C call, and each way to end.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { holdfast, holdfastJson } from "../support/command.mjs";
import { compile, compilers, temporaryDirectory } from "../support/ocaml.mjs";
import { assertOneMessage, assertSampled, info, MB, record, recorded, runAlone, top } from "./recording/support.mjs";
import { cases } from "./surroundings/support.mjs";

const rate = 1e-3;
const dense = ["--rate", `${rate}`];
const atExit = ["--snapshot", "exit"];
const largest = (file) => Math.max(...info(file).snapshots.map((snapshot) => snapshot.total_bytes));

function assertExitSnapshot(file, leastBytes) {
  const { snapshots } = info(file);
  assert.deepEqual(
    snapshots.map(({ name }) => name),
    ["exit"],
  );
  assert.ok(snapshots[0].total_bytes >= leastBytes, `${snapshots[0].total_bytes}`);
}

for (const compiler of compilers) {
  const { version } = compiler;

  test(`${version}: a peak that lasts a second is caught, asleep or at work`, () => {
    for (const name of ["sleeping-peak", "busy-peak"]) {
      const bytes = largest(recorded([cases(compiler), name]));
      assert.ok(bytes > 0.85 * 60 * MB, `${name}: ${bytes}`);
    }
  });

  test(`${version}: a snapshot has the samples whose callbacks are still to run`, () => {
    const path = join(temporaryDirectory(), "cells");
    runAlone([cases(compiler), "write", path]);
    const file = recorded([cases(compiler), "load", path], [...dense, "--snapshot", "every=50ms"]);
    const first = info(file).snapshots.find((snapshot) => snapshot.total_bytes > 9 * MB);
    const { rows } = holdfastJson(["heap", file, "--at", first.moment, "--by", "site", "--limit", "all"]);
    const loaded = rows.filter((row) => /Marshal|Cases\.load/.test(row.name));
    assert.ok(loaded.reduce((sum, row) => sum + row.bytes, 0) > 6 * MB, JSON.stringify(rows));
  });

  test(`${version}: a snapshot has none of those samples' stacks`, () => {
    const file = recorded([cases(compiler), "temporaries"], [...dense, "--snapshot", "every=1ms", ...atExit]);
    const { snapshots } = info(file);
    assert.ok(snapshots.length > 1 && largest(file) < snapshots.at(-1).total_bytes + 10_000, `${largest(file)}`);
  });

  test(`${version}: deep recursions keep their own outer ends`, () => {
    const file = recorded([cases(compiler), "recursions"], [...dense, "--snapshot", "none"]);
    assertSampled(top(file, "--focus", "first_caller").total_bytes, 6 * MB, rate);
    assertSampled(top(file, "--focus", "second_caller").total_bytes, 18 * MB, rate);
  });

  for (const form of ["preloaded", "linked"]) {
    const label = `${version}, ${form}`;
    const run = (name, options) => record([cases(compiler, form), name], [...dense, ...atExit], options);

    test(`${label}: the last snapshot tells which samples are garbage`, () => {
      const { file } = run("garbage-at-end");
      for (const moment of ["exit", "end"]) {
        assertSampled(top(file, "--at", moment, "--focus", "Cases.cells").total_bytes, 4 * MB, rate);
      }
    });

    test(`${label}: exec, Thread.exit and a runtime that frees its heap give the exit snapshot`, () => {
      assertExitSnapshot(run("exec").file, MB);
      assertExitSnapshot(run("main-thread-exit").file, compiler.hasDomains ? 1 : MB);
      assertExitSnapshot(run("garbage-at-end", { env: { OCAMLRUNPARAM: "c" } }).file, 4 * MB);
    });

    test(`${label}: C's exit gives the snapshot where the heap is known to be sound, and otherwise says why not`, () => {
      if (compiler.hasDomains) assertExitSnapshot(run("c-exit").file, MB);
      const { file, status, stderr } = run(compiler.hasDomains ? "unsound-c-exit" : "c-exit");
      assertOneMessage(stderr, /no snapshot of the end: C code called exit/);
      assert.deepEqual([status, info(file).snapshots], [0, []]);
      assert.match(info(file).warnings.join(), /C code called exit/);
    });
  }

  test(`${version}: a daemon's launcher gets no summary, and the daemon is named`, () => {
    const cwd = temporaryDirectory();
    try {
      const { status, stderr } = holdfast(["run", "--", cases(compiler), "daemon"], { cwd });
      assert.equal(status, 0);
      const [, pid] = stderr.match(/process (\d+) still runs.*holdfast snapshot --pid \1/);
      assert.match(readFileSync(`/proc/${pid}/cmdline`, "latin1"), /daemon/);
      assert.doesNotMatch(stderr, /live/);
    } finally {
      writeFileSync(join(cwd, "stop"), "");
    }
  });

  if (compiler.hasDomains) {
    test(`${version}: an unhandled effect gives the exit snapshot`, () => {
      const main = `type _ Effect.t += Ask : int Effect.t
        let table = Array.make 100_000 "x"
        let () = print_int (Effect.perform Ask + Array.length (Sys.opaque_identity table))`;
      const { file, status } = record([compile(compiler, { sources: { "main.ml": main } })], atExit);
      assert.equal(status, 2);
      assertExitSnapshot(file, 800_000);
    });
  }
}
