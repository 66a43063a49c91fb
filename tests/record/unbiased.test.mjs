// Every process, domain and run samples independently, so that the errors shown are true.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertRefused } from "../support/command.mjs";
import { compile, compilers, root } from "../support/ocaml.mjs";
import { info, recorded, runAlone, top } from "./recording/support.mjs";

const FUNCTIONS = 300;
const WORKERS = 200;
const RATE = 1e-3;
const samplesOnly = ["--rate", `${RATE}`, "--snapshot", "none"];

// Half of the functions allocate in the minor heap and half in the major one, which the runtime samples differently.
const wordsOf = (index) => (index % 2 ? 500 : 250);
const indices = [...Array(FUNCTIONS).keys()];
const text = (name) => readFileSync(join(root, "tests/record/unbiased", name), "utf8");

function workModule(compiler) {
  const define = (index) =>
    `let[@inline never] f${index} () = ignore (Sys.opaque_identity (Array.make ${wordsOf(index) - 1} ${index}))`;
  return [
    ...indices.map(define),
    `let functions = [| ${indices.map((index) => `f${index}`).join("; ")} |]`,
    `let in_domain work = ${compiler.hasDomains ? "Domain.join (Domain.spawn work)" : "work ()"}`,
  ].join("\n");
}

/** The row of each function of Work, in order. */
function rowsOf(file, ...flags) {
  const rows = new Map(top(file, ...flags).rows.map((row) => [row.name, row]));
  return indices.map((index) => rows.get(`Work.f${index}`) ?? { samples: 0, bytes: 0, error_bytes: 0 });
}

const samplesOf = (...args) => rowsOf(...args).map((row) => row.samples);

// Each of the 300 sums expects 50 or 100 samples, and its interval then misses 5.0 to 6.5% of the time. A sound recorder
// has no miss, or more than 48, or a sum that is 7 standard deviations off, less than once in a million runs.
function assertIntervalsCover(file) {
  const sums = rowsOf(file).map((row, index) => {
    const bytes = 8 * wordsOf(index) * WORKERS;
    const error = Math.abs(row.bytes - bytes);
    return { isMissed: error > row.error_bytes, deviations: error / Math.sqrt((8 * bytes) / RATE) };
  });
  const misses = sums.filter((sum) => sum.isMissed).length;
  assert.ok(misses >= 1 && misses <= 48, `${misses} of ${FUNCTIONS} intervals miss the true value`);
  assert.ok(Math.max(...sums.map((sum) => sum.deviations)) < 7);
}

for (const compiler of compilers) {
  const build = (name, packages, options) =>
    compile(compiler, {
      sources: { "work.ml": workModule(compiler), [name]: text(name) },
      packages: ["unix", ...packages],
      ...options,
    });
  let built;
  const pool = () => {
    built ??= build("pool.ml", [], { threads: true });
    return built;
  };

  for (const kind of ["forks", "threads", ...(compiler.hasDomains ? ["domains"] : [])]) {
    test(`${compiler.version}: over ${WORKERS} ${kind}, the 95% intervals cover the true value`, () => {
      const file = recorded([pool(), kind, `${WORKERS}`], samplesOnly);
      assertIntervalsCover(file);
      assert.deepEqual(info(file).warnings, []);
    });
  }

  test(`${compiler.version}: a process that draws no sample is in the recording, without a snapshot`, () => {
    const { processes, snapshots } = info(recorded([pool(), "idle-forks", "5"], ["--rate", "1e-9"]));
    assert.deepEqual([processes.length, snapshots.length], [6, 1]);
  });

  test(`${compiler.version}: runs differ, unless they have the same seed`, () => {
    const sample = (...flags) => samplesOf(recorded([pool(), "forks", "3"], [...samplesOnly, ...flags]));
    assert.notDeepEqual(sample(), sample());
    assert.deepEqual(sample("--seed", "1"), sample("--seed", "1"));
    assert.notDeepEqual(sample("--seed", "1"), sample("--seed", "2"));
  });

  test(`${compiler.version}: with a seed, the workers of one run still differ`, () => {
    for (const kind of ["forks", "programs"]) {
      const file = recorded([pool(), kind, "2"], [...samplesOnly, "--seed", "1"]);
      const [, first, second] = new Set(info(file).processes.map(({ pid }) => `${pid}`));
      assert.notDeepEqual(samplesOf(file, "--process", first), samplesOf(file, "--process", second), kind);
    }
  });

  test(`${compiler.version}: the Memtrace library gives each fork its own samples, which a seed repeats`, () => {
    const program = build("traced_pool.ml", ["holdfast.memtrace"]);
    const traces = (variables) => {
      const { directory } = runAlone([program], variables);
      return ["first.ctf", "second.ctf"].map((name) => samplesOf(join(directory, name)));
    };
    assert.notDeepEqual(...traces({}));
    const seeded = traces({ HOLDFAST_SEED: "1" });
    assert.notDeepEqual(...seeded);
    assert.deepEqual(traces({ HOLDFAST_SEED: "1" }), seeded);
  });
}

test("a seed is a whole number", () => {
  assertRefused(["run", "--seed", "lucky", "--", "true"], 2, /--seed: "lucky" is not a seed/);
});
