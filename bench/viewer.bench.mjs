// The CPU time of the viewer's server: on the corpus's 25 MB trace beside `tree` and `top`, and on snapshots of two sizes.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { compile, compilers } from "../tests/support/ocaml.mjs";
import { startView } from "../tests/support/view.mjs";
import { bestOf, corpusFile, holdfastBinary, printResults, temporaryDirectory } from "./measure.mjs";

const RUNS = 5;
const MAX_ANSWER_BYTES = 2e6;

// Each list is all that the page asks for one step of its user.
const FIRST_SCREEN = [["files"], ["memory"], ["overview"], ["top", { at: "peak", limit: 8 }]];
const filtering = (filter, route, query) => [
  ["memory", filter],
  ["total", filter],
  [route, { ...filter, ...query }],
];
const RANGE = { from: "2s", to: "6s" };
const CHANGES = {
  "zoom the chart": [["memory", RANGE]],
  "select a range in the overview": [
    ["top", { allocated: "2s..6s", limit: 8 }],
    ["diff", { ...RANGE, limit: 8 }],
  ],
  "a range, in the table": filtering({ allocated: "2s..6s" }, "top", { inclusive: 1, limit: 2000 }),
  "a moment, in the flame graph": filtering({ at: "3s" }, "flame"),
  "focus, in the flame graph": filtering({ focus: "Typecore" }, "flame"),
  "hide, in the flame graph": filtering({ hide: "Stdlib" }, "flame"),
  "a size, in the flame graph of callers": filtering({ size: "..64B" }, "flame", { direction: "callers" }),
  "a heap, in lifetimes": filtering({ heap: "minor" }, "lifetimes"),
  "a range, in a comparison": [
    ["diff", RANGE],
    ["diff/flame", RANGE],
  ],
};
const LARGEST_ANSWERS = [
  ["flame", { limit: "all" }],
  ["top", { by: "line", limit: "all" }],
  ["memory", { points: "all" }],
];

let largestAnswer = 0;

const cpuSeconds = (view) => Number(readFileSync(`/proc/${view.pid}/schedstat`, "utf8").split(" ")[0]) / 1e9;

async function ask(view, requests) {
  for (const [route, query] of requests) {
    const { status, body } = await view.ask(route, query);
    assert.equal(status, 200, body);
    largestAnswer = Math.max(largestAnswer, Buffer.byteLength(body));
  }
}

async function withView(path, use) {
  const view = await startView([path]);
  try {
    return await use(view);
  } finally {
    await view.stop();
  }
}

async function least(attempt) {
  let best = Number.POSITIVE_INFINITY;
  for (let run = 0; run < RUNS; run++) best = Math.min(best, await attempt());
  return best;
}

/** From the server's start. */
function coldSeconds(path, requests) {
  return least(() => withView(path, (view) => ask(view, requests).then(() => cpuSeconds(view))));
}

/** The server keeps its last selection, so each run starts from the same other one. */
function warmSeconds(view, requests, earlierRequests) {
  return least(async () => {
    await ask(view, earlierRequests);
    const before = cpuSeconds(view);
    await ask(view, requests);
    return cpuSeconds(view) - before;
  });
}

async function traceRows(trace) {
  const tree = bestOf(RUNS, holdfastBinary, ["tree", trace]).cpuSeconds;
  const top = bestOf(RUNS, holdfastBinary, ["top", trace]).cpuSeconds;
  const rows = [
    {
      name: "the whole first screen, beside tree",
      ours: await coldSeconds(trace, FIRST_SCREEN),
      peer: tree,
      atMost: 2,
    },
  ];

  await withView(trace, async (view) => {
    for (const [name, requests] of Object.entries(CHANGES)) {
      rows.push({
        name: `${name}, beside top`,
        ours: await warmSeconds(view, requests, filtering({ at: "end" }, "flame")),
        peer: top,
        atMost: 1,
      });
    }
    await ask(view, LARGEST_ANSWERS);
  });
  return rows;
}

const HEAP_PROGRAM = `
type tree = Leaf | Node of tree * tree

let rec tree size = if size = 0 then Leaf else Node (tree (size / 2), tree (size - 1 - (size / 2)))
let blocks = int_of_string Sys.argv.(1)
let table = Hashtbl.create 16
let trees = List.init 100 (fun _ -> tree (blocks / 200))

let () =
  for key = 1 to blocks / 4 do
    Hashtbl.add table key (ref key)
  done;
  Holdfast.snapshot "heap";
  ignore (Sys.opaque_identity (table, trees))
`;

/** Seconds for each of a heap's largest nodes: to expand it, and to select it. */
function nodeSeconds(program, blocks) {
  const path = join(temporaryDirectory(), "heap.holdfast");
  execFileSync(holdfastBinary, ["run", "--quiet", "--snapshot", "none", "-o", path, "--", program, String(blocks)]);
  return withView(path, async (view) => {
    const { nodes } = await view.api("heap/icicle", { limit: 8 });
    assert.ok(nodes[0].blocks >= 0.99 * blocks);
    await ask(view, [["heap"], ["heap/icicle", { limit: "all" }], ["heap/flame"]]);
    const forEach = (route) => Array.from({ length: 20 }, () => nodes.map(({ id }) => [route, { node: id }])).flat();
    const each = async (route) => (await warmSeconds(view, forEach(route), [])) / forEach(route).length;
    return { expand: await each("heap/children"), select: await each("heap/selection") };
  });
}

async function heapRows() {
  const program = compile(compilers[0], { sources: { "heap.ml": HEAP_PROGRAM }, packages: ["holdfast"] });
  const small = await nodeSeconds(program, 2e5);
  const large = await nodeSeconds(program, 2e7);
  return [
    { name: "expand a node", unit: "ms", ours: 1000 * large.expand, peer: 1000 * small.expand, atMost: 1.5 },
    { name: "a node's allocation stacks", unit: "ms", ours: 1000 * large.select, peer: 1000 * small.select },
  ];
}

const packed = corpusFile("bench/ocamlopt-25mb.ctf.zst");
if (packed) {
  const trace = join(temporaryDirectory(), "ocamlopt.ctf");
  execFileSync("zstd", ["--quiet", "--decompress", packed, "-o", trace]);
  printResults("The viewer on a 25 MB trace", await traceRows(trace));
} else {
  console.log("The viewer's timings on a trace need HOLDFAST_CORPUS.");
}
printResults("The viewer on 20 million blocks, beside 200 thousand", await heapRows());
printResults("Answers to the browser", [
  { name: "the largest", unit: "bytes", ours: largestAnswer, atMost: MAX_ANSWER_BYTES },
]);
