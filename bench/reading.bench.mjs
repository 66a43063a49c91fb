// `top` and `tree` beside memtrace's own tools, on the corpus's 25 MB trace of ocamlopt and on ten times that.
//
// Without MEMTRACE_PREFIX, a tool's time is taken to be a multiple of that of `gzip -1` on the same file.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { bestOf, corpusFile, holdfastBinary, measure, printResults, temporaryDirectory } from "./measure.mjs";
import { peerPath } from "./memtrace/peer.mjs";
import { repeatTrace } from "./memtrace/repeat.mjs";

const TIMES_GZIP = { memtrace_hotspots: 10, memtrace_flamegraph: 25 };
const MAX_TOP_BYTES = 32e6;
const QUIETLY = { stdio: ["ignore", "ignore", "pipe"] };

function peerSeconds(tool, trace) {
  const path = peerPath(`bin/${tool}`);
  if (path) {
    return measure(path, [trace], QUIETLY).cpuSeconds;
  }
  return TIMES_GZIP[tool] * measure("gzip", ["-1", "--stdout", trace], QUIETLY).cpuSeconds;
}

function run(args) {
  const result = bestOf(7, holdfastBinary, args);
  assert.equal(result.stderr, "");
  return result;
}

/** Ours is run before and after each run of the peer, so that a slow spell of the machine does not fall on one alone. */
function topRows(label, trace, peerRuns) {
  let top = run(["top", trace]);
  let peer = Number.POSITIVE_INFINITY;
  for (let round = 0; round < peerRuns; round++) {
    peer = Math.min(peer, peerSeconds("memtrace_hotspots", trace));
    const again = run(["top", trace]);
    if (again.cpuSeconds < top.cpuSeconds) top = again;
  }
  const peak = run(["top", trace, "--at", "peak"]);
  return [
    { name: `top, ${label}`, ours: top.cpuSeconds, peer, atMost: 1 / 50 },
    { name: "  memory", unit: "bytes", ours: top.peakBytes, atMost: MAX_TOP_BYTES },
    { name: `top --at peak, ${label}`, ours: peak.cpuSeconds, peer },
    { name: "  memory", unit: "bytes", ours: peak.peakBytes, atMost: MAX_TOP_BYTES },
  ];
}

function treeRows(label, trace) {
  const peer = peerSeconds("memtrace_flamegraph", trace);
  const tree = run(["tree", trace]);
  return [
    { name: `tree, ${label}`, ours: tree.cpuSeconds, peer, atMost: 1 / 25 },
    { name: "  memory", unit: "bytes", ours: tree.peakBytes },
  ];
}

function totalSamples(trace) {
  return JSON.parse(execFileSync(holdfastBinary, ["top", trace, "--json"])).total_samples;
}

function compare(packed) {
  const directory = temporaryDirectory();
  const trace = join(directory, "once.ctf");
  const longTrace = join(directory, "ten-times.ctf");
  execFileSync("zstd", ["--quiet", "--decompress", packed, "-o", trace]);
  repeatTrace(trace, 10, longTrace);
  assert.equal(totalSamples(longTrace), 10 * totalSamples(trace));

  const peer = peerPath("bin")
    ? "memtrace_hotspots and memtrace_flamegraph"
    : "memtrace's tools, as estimated from gzip -1";
  printResults(`Reading a memtrace trace, in CPU time; the peer is ${peer}`, [
    ...topRows("25 MB", trace, 3),
    ...topRows("250 MB", longTrace, 1),
    ...treeRows("25 MB", trace),
  ]);
}

const packed = corpusFile("bench/ocamlopt-25mb.ctf.zst");
if (packed) {
  compare(packed);
} else {
  console.log("\nReading a memtrace trace: not run, as HOLDFAST_CORPUS has no bench/ocamlopt-25mb.ctf.zst");
}
