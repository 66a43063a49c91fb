// The CPU time of the viewer's server: on the corpus's 25 MB trace beside `tree` and `top`, and on snapshots of two sizes.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { startView } from "../tests/support/view.mjs";
import { bestOf, corpusFile, holdfastBinary, printResults, temporaryDirectory } from "./measure.mjs";

const RUNS = 5;
const MAX_ANSWER_BYTES = 2e6;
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

function warmSeconds(view, requests) {
  return least(async () => {
    const before = cpuSeconds(view);
    await ask(view, requests);
    return cpuSeconds(view) - before;
  });
}

async function traceRows(trace) {
  const tree = bestOf(RUNS, holdfastBinary, ["tree", trace]).cpuSeconds;
  const top = bestOf(RUNS, holdfastBinary, ["top", trace]).cpuSeconds;
  const overview = [["files"], ["memory"], ["overview"], ["top", { at: "peak", limit: 8 }]];
  const rows = [
    { name: "the whole first screen, beside tree", ours: await coldSeconds(trace, overview), peer: tree, atMost: 2 },
  ];

  const range = { from: "2s", to: "9s" };
  const changes = {
    "zoom the chart": [["memory", range]],
    "a range: chart and table": [
      ["memory", { allocated: "2s..9s" }],
      ["top", { allocated: "2s..9s" }],
    ],
    "a moment: chart and flame graph": [
      ["memory", { at: "peak" }],
      ["flame", { at: "peak" }],
    ],
    "focus: chart and flame graph": [
      ["memory", { focus: "Typecore" }],
      ["flame", { focus: "Typecore" }],
    ],
    "hide: chart and flame graph": [
      ["memory", { hide: "Stdlib" }],
      ["flame", { hide: "Stdlib" }],
    ],
    "size: chart and callers": [
      ["memory", { size: "..64B" }],
      ["flame", { size: "..64B", direction: "callers" }],
    ],
    "heap: chart and lifetimes": [
      ["memory", { heap: "minor" }],
      ["lifetimes", { heap: "minor" }],
    ],
    "a comparison: table and flame graph": [
      ["diff", range],
      ["diff/flame", range],
    ],
  };
  await withView(trace, async (view) => {
    await ask(view, overview);
    for (const [name, requests] of Object.entries(changes)) {
      rows.push({ name: `${name}, beside top`, ours: await warmSeconds(view, requests), peer: top, atMost: 1 });
    }
    await ask(view, [
      ["flame", { limit: "all" }],
      ["top", { by: "line", limit: "all" }],
      ["memory", { points: "all" }],
    ]);
  });
  return rows;
}

const packed = corpusFile("bench/ocamlopt-25mb.ctf.zst");
if (packed) {
  const trace = join(temporaryDirectory(), "ocamlopt.ctf");
  execFileSync("zstd", ["--quiet", "--decompress", packed, "-o", trace]);
  printResults("The viewer on a 25 MB trace", await traceRows(trace));
} else {
  console.log("The viewer's timings on a trace need HOLDFAST_CORPUS.");
}
printResults("Answers to the browser", [
  { name: "the largest", unit: "bytes", ours: largestAnswer, atMost: MAX_ANSWER_BYTES },
]);
