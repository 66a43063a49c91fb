// The instructions that recording adds to ocamlopt 4.14, beside memtrace and beside Gc.Memprof with empty callbacks;
// and those that standing by adds.
//
// MEMTRACE_PREFIX must hold a memtrace that was built with the tests' OCaml 4.14. Without it, the empty callbacks are
// the only baseline.
import assert from "node:assert/strict";
import { copyFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { compile, compilerFor } from "../tests/support/ocaml.mjs";
import { holdfastBinary, instructions, printResults, temporaryDirectory } from "./measure.mjs";
import { peerPath } from "./memtrace/peer.mjs";

const RATES = ["1e-5", "1e-4", "1e-3"];
const MODULES = ["scanf", "format", "ephemeron", "hashtbl"];
const DEFAULT_RATE = "1e-4";
const MAX_POINTS_OVER_EMPTY = 2;
const MAX_PERCENT_IN_STANDBY = 0.5;

// Any change moves the slices of the major collector, and with them the count by two points either way. So every run,
// with or without a profiler, has so much space that the collector is nearly idle.
const STEADY_COLLECTOR = "o=100000,h=32M";

const compiler = compilerFor("4.14");

function buildOcamlopt(builder, library, threads = false) {
  const sources = ["bench/memtrace/profiled_ocamlopt.ml"];
  const flags = ["-I", "+compiler-libs", "ocamlcommon.cmxa", "ocamloptcomp.cmxa"];
  return compile(builder, { sources, packages: [library], flags, threads });
}

function buildWithPeer(peerLibraries) {
  const env = { ...compiler.env, OCAMLPATH: [peerLibraries, compiler.env.OCAMLPATH].filter(Boolean).join(":") };
  return buildOcamlopt(Object.create(compiler, { env: { value: env } }), "memtrace", true);
}

/** Compiles modules of the standard library. `variables` may name the file "trace", which must then get contents. */
function count(program, variables, builder) {
  const standardLibrary = builder.run("ocamlopt", ["-where"]).trim();
  const cwd = temporaryDirectory();
  const sources = MODULES.map((name) => {
    copyFileSync(join(standardLibrary, `${name}.ml`), join(cwd, `my_${name}.ml`));
    return `my_${name}.ml`;
  });
  const env = { ...builder.env, OCAMLRUNPARAM: STEADY_COLLECTOR, ...variables };
  const total = instructions(program, ["-w", "-a", "-g", "-c", ...sources], { cwd, env });
  const leastBytes = variables.HOLDFAST_STANDBY ? 0 : 10_000;
  assert.ok(!Object.values(variables).includes("trace") || statSync(join(cwd, "trace")).size > leastBytes);
  return total;
}

/** Gives a function from variables to the percentage of instructions that they add. */
function costIn(program, builder = compiler) {
  const plain = count(program, {}, builder);
  return (variables) => 100 * (count(program, variables, builder) / plain - 1);
}

const peerLibraries = peerPath("lib");
const ourCost = costIn(buildOcamlopt(compiler, "holdfast.memtrace"));
const peerCost = peerLibraries && costIn(buildWithPeer(peerLibraries));

function rowsAt(rate) {
  const asMemtrace = { MEMTRACE: "trace", MEMTRACE_RATE: rate };
  const peer = peerCost?.(asMemtrace);
  const target = peerCost ? { peer, atMost: 1 } : {};
  const recording = ourCost({ HOLDFAST: "trace", HOLDFAST_RATE: rate, HOLDFAST_SNAPSHOT: "none" });
  const empty = ourCost({ EMPTY_MEMPROF_RATE: rate });
  return [
    { name: `holdfast at ${rate}`, unit: "%", ours: recording, ...target },
    {
      name: "  over empty callbacks",
      unit: "points",
      ours: recording - empty,
      atMost: rate === DEFAULT_RATE ? MAX_POINTS_OVER_EMPTY : undefined,
    },
    { name: `holdfast.memtrace at ${rate}`, unit: "%", ours: ourCost(asMemtrace), ...target },
  ];
}

const peerName = peerCost ? "the peer is memtrace" : "set MEMTRACE_PREFIX to compare with memtrace";
printResults(`Instructions that recording adds to ocamlopt, without snapshots; ${peerName}`, RATES.flatMap(rowsAt));

const standby = { HOLDFAST: "trace", HOLDFAST_STANDBY: "1" };

/** As `holdfast run --standby` starts it. */
function preloadedStandbyCost(version) {
  const builder = compilerFor(version);
  const ocamlopt = builder.run("sh", ["-c", "command -v ocamlopt.opt"]).trim();
  return costIn(ocamlopt, builder)({ ...standby, LD_PRELOAD: join(dirname(holdfastBinary), "holdfast-preload.so") });
}

printResults(
  "Instructions that standing by adds to ocamlopt, its start and its thread included",
  [
    { name: "4.14, linked", ours: ourCost(standby) },
    ...["4.14", "5.3"].map((version) => ({ name: `${version}, preloaded`, ours: preloadedStandbyCost(version) })),
  ].map((row) => ({ ...row, unit: "%", atMost: MAX_PERCENT_IN_STANDBY })),
);
