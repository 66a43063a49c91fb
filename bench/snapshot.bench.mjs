// What a snapshot costs to take and to analyse, beside the runtime's own walks of the same heap.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { compile, compilers } from "../tests/support/ocaml.mjs";
import { bestOf, holdfastBinary, measure, printResults, temporaryDirectory } from "./measure.mjs";

const file = join(temporaryDirectory(), "heap.holdfast");

/** The least of each figure over some runs. */
function record(program, shape, blocks, runs) {
  const results = Array.from({ length: runs }, () => {
    rmSync(file, { force: true });
    const env = { ...process.env, HOLDFAST: file, HOLDFAST_SNAPSHOT: "none" };
    return JSON.parse(measure(program, [shape, String(blocks)], { env }).stdout);
  });
  return Object.fromEntries(Object.keys(results[0]).map((key) => [key, Math.min(...results.map((run) => run[key]))]));
}

function rowsFor(program, shape, millions) {
  const runs = millions < 10 ? 3 : 2;
  const { fullMajor, pause, capture, reachable } = record(program, shape, millions * 1e6, runs);
  const analysis = bestOf(runs, holdfastBinary, ["heap", file, "--by", "root", "--json"]);
  const byOwner = bestOf(runs, holdfastBinary, ["heap", file, "--by", "owner", "--json"]);
  const blocks = JSON.parse(analysis.stdout).total_blocks;
  const heap = `${shape}, ${millions} M blocks`;
  return [
    { name: `${heap}: pause / Gc.full_major`, ours: pause, peer: fullMajor, atMost: 1 / 20 },
    { name: `${heap}: capture / Obj.reachable_words`, ours: capture, peer: reachable, atMost: 1 },
    { name: `${heap}: heap --by root / Obj.reachable_words`, ours: analysis.cpuSeconds, peer: reachable, atMost: 1 },
    { name: `${heap}: memory of heap --by root`, ours: analysis.peakBytes / blocks, unit: "B/block", atMost: 40 },
    { name: `${heap}: heap --by owner / --by root`, ours: byOwner.cpuSeconds, peer: analysis.cpuSeconds, atMost: 1.5 },
  ];
}

// 4.13 has the collector and the layout of 4.14.
for (const compiler of compilers.filter(({ version }) => version !== "4.13" || compilers.length === 1)) {
  const program = compile(compiler, { sources: ["bench/snapshot/heap.ml"], packages: ["unix", "holdfast"] });
  const rows = ["tree", "Hashtbl"].flatMap((shape) => [2, 20].flatMap((millions) => rowsFor(program, shape, millions)));
  printResults(`Snapshots on OCaml ${compiler.version}`, rows);
}
