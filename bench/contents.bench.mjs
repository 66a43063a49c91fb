// What --contents adds to taking a snapshot, beside the same snapshot without it.
import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { compile, compilers } from "../tests/support/ocaml.mjs";
import { measure, printResults, temporaryDirectory } from "./measure.mjs";

const BLOCKS = 5e6;
const RUNS = 5;
const file = join(temporaryDirectory(), "heap.holdfast");

function capture(program, shape, contents) {
  rmSync(file, { force: true });
  const env = { ...process.env, HOLDFAST: file, HOLDFAST_SNAPSHOT: "none", HOLDFAST_CONTENTS: contents };
  const seconds = JSON.parse(measure(program, [shape, String(BLOCKS)], { env }).stdout).capture;
  return { seconds, bytes: statSync(file).size };
}

/** The two kinds of run take turns, so that a busy moment slows both. */
function rowsFor(program, shape, atMost) {
  const pairs = Array.from({ length: RUNS }, () => ["1", "0"].map((contents) => capture(program, shape, contents)));
  const [ours, peer] = [0, 1].map((side) => Math.min(...pairs.map((pair) => pair[side].seconds)));
  return [
    { name: `${shape}: capture with contents / without`, ours, peer, atMost },
    { name: `${shape}: file with contents / without`, ours: pairs[0][0].bytes, peer: pairs[0][1].bytes, unit: "bytes" },
  ];
}

// 4.13 has the collector and the layout of 4.14.
for (const compiler of compilers.filter(({ version }) => version !== "4.13" || compilers.length === 1)) {
  const program = compile(compiler, { sources: ["bench/snapshot/heap.ml"], packages: ["unix", "holdfast"] });
  const rows = ["tree", "Hashtbl", "sessions"].flatMap((shape) => rowsFor(program, shape, 4 / 3));
  // The worst case has no target: it is all numbers, so without contents there is next to nothing to write.
  rows.push(...rowsFor(program, "matrix"));
  printResults(
    `Contents of ${BLOCKS / 1e6} M blocks, or of a matrix of ${BLOCKS / 5e5} M integers, on OCaml ${compiler.version}`,
    rows,
  );
}
