// The first question about a large snapshot beside release 6fedd8f's, and later ones beside the first. Times are by the
// clock, so the machine must be quiet. MILLIONS replaces the 100 million blocks, and the largest heap has five times that.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { releases } from "../tests/release/releases.mjs";
import { Index } from "../tests/support/index.mjs";
import { compile, compilers, runTool } from "../tests/support/ocaml.mjs";
import { holdfastBinary, measure, printResults, root, temporaryDirectory } from "./measure.mjs";

const millions = Number(process.env.MILLIONS ?? 100);
const release = releases.find(({ commit }) => commit === "6fedd8f");
const file = join(temporaryDirectory(), "heap.holdfast");
const index = new Index();
const env = { ...process.env, ...index.env };

const forget = () => rmSync(index.directory, { recursive: true, force: true });
const ask = (...args) => measure(holdfastBinary, args, { env });
const later = (...args) => Math.min(...[1, 2, 3].map(() => ask(...args).wallSeconds));

/** The peak of the memory that is no mapped file, which the kernel does not keep, so it is read every 2 ms. */
async function askWatching(...args) {
  const start = performance.now();
  const child = spawn(holdfastBinary, args, { env, stdio: ["ignore", "pipe", "inherit"] });
  const chunks = [];
  child.stdout.on("data", (chunk) => chunks.push(chunk));
  let ownBytes = 0;
  const timer = setInterval(() => {
    const status = readFileSync(`/proc/${child.pid}/status`, "utf8");
    ownBytes = Math.max(ownBytes, 1024 * Number(status.match(/^RssAnon:\s*(\d+)/m)?.[1] ?? 0));
  }, 2);
  child.on("exit", () => clearInterval(timer));
  assert.deepEqual(await once(child, "close"), [0, null]);
  return { ownBytes, wallSeconds: (performance.now() - start) / 1000, stdout: Buffer.concat(chunks).toString() };
}

async function rowsFor(program, shape) {
  rmSync(file, { force: true });
  const run = ["run", "-q", "--snapshot", "exit", "-o", file, "--", program, shape, String(millions * 1e6)];
  measure(holdfastBinary, run, { env: { ...compilers[0].envWithTypeReader, OCAMLRUNPARAM: "o=400" } });
  const heap = ["heap", file, "--json"];
  const inspect = ["inspect", file, `Heap.${shape}`];

  // In turns, so that the machine's moods fall on both alike.
  const rounds = [1, 2, 3].map(() => {
    forget();
    const peer = measure(release.binary, heap);
    return { peer, ours: ask(...heap) };
  });
  const [first, peer] = ["ours", "peer"].map((side) => Math.min(...rounds.map((round) => round[side].wallSeconds)));
  const blocks = JSON.parse(rounds[0].ours.stdout).total_blocks;
  assert.equal(blocks, JSON.parse(rounds[0].peer.stdout).total_blocks);
  const laterHeap = later(...heap);
  const nextInspect = ask(...inspect).wallSeconds;
  const laterInspect = later(...inspect);
  const indexBytes = index.bytes;

  forget();
  const { ownBytes } = await askWatching(...heap);
  forget();
  const explained = await askWatching("explain", file);
  const unit = "B/block";
  return [
    { name: "the first heap / the release's", ours: first, peer, atMost: 0.6 },
    { name: "its memory without the index", ours: ownBytes / blocks, unit, atMost: 20 },
    { name: "the release's memory", ours: rounds[0].peer.peakBytes / blocks, unit },
    { name: "a later heap / the first", ours: laterHeap, peer: first, atMost: 1 / 20 },
    { name: "the first inspect after it / the first heap", ours: nextInspect, peer: first },
    { name: "a later inspect / the first heap", ours: laterInspect, peer: first, atMost: 1 / 20 },
    { name: "the index after both", ours: indexBytes / blocks, unit },
    { name: "explain as the first question / the release's heap", ours: explained.wallSeconds, peer },
    { name: "its memory without the index", ours: explained.ownBytes / blocks, unit, atMost: 20 },
    { name: "a later explain / that", ours: later("explain", file), peer: explained.wallSeconds, atMost: 1 / 20 },
  ];
}

async function largestRows(blocks) {
  const generator = join(temporaryDirectory(), "generate");
  const library = join(dirname(holdfastBinary), "libholdfast_core.a");
  runTool("cc", ["-O2", "-Ilib", "bench/index/generate.c", library, "-lm", "-o", generator], { cwd: root });
  runTool("sh", ["-c", '"$0" "$1" >"$2"', generator, String(blocks), file]);
  forget();
  const first = await askWatching("heap", file, "--json");
  assert.deepEqual(
    JSON.parse(first.stdout).rows.map((row) => row.blocks),
    [blocks - 1, 1],
  );
  return [
    { name: "the first heap", ours: first.wallSeconds },
    { name: "its memory without the index", ours: first.ownBytes / blocks, unit: "B/block", atMost: 20 },
    { name: "a later heap / the first", ours: later("heap", file), peer: first.wallSeconds },
    { name: "the index", ours: index.bytes, unit: "bytes" },
  ];
}

const program = compile(compilers[0], { sources: ["bench/index/heap.ml"], flags: ["-bin-annot"] });
for (const shape of ["tree", "table"]) {
  printResults(`The index: a ${shape} of ${millions} M blocks`, await rowsFor(program, shape));
}
printResults(`The index: a generated tree of ${5 * millions} M blocks`, await largestRows(5 * millions * 1e6));
