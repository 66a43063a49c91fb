// The other projects' tools that read the exports.
import { join } from "node:path";
import { sumsByName } from "../support/exports.mjs";
import { root, runTool, temporaryDirectory } from "../support/ocaml.mjs";

let cache;

/** A path among the tools that come from npm and conda-forge, which are installed on first use. */
function installed(...parts) {
  cache ??= runTool(join(root, "scripts/export-consumers"), [], { stdio: ["ignore", "pipe", "inherit"] }).trim();
  return join(cache, ...parts);
}

export const npmPath = (...parts) => installed("export-consumers/node_modules", ...parts);

export const duckdb = (query) => JSON.parse(runTool(installed("duckdb/bin/duckdb"), ["-json", "-c", query]) || "[]");

let pprofPath;

export function pprof(...args) {
  pprofPath ??= runTool("go", ["tool", "-n", "pprof"]).trim();
  return runTool(pprofPath, args, { env: { ...process.env, PPROF_TMPDIR: temporaryDirectory(), TZ: "UTC" } });
}

/** pprof's own sums by function, as { flat, cumulative }. Several files are merged by pprof. */
export function pprofTop(paths, sampleType, ...flags) {
  const unit = { space: ["-unit=B"], cpu: ["-unit=ns"] }[sampleType.split("_").at(-1)] ?? [];
  const text = pprof("-top", "-nodefraction=0", `-sample_index=${sampleType}`, ...unit, ...flags, ...[paths].flat());
  const rows = [...text.matchAll(/^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+% {2}(.*?)(?: \((?:partial-)?inline\))?$/gm)];
  return {
    flat: sumsByName(rows.map(([, flat, , name]) => [name, Number(flat)])),
    cumulative: sumsByName(rows.map(([, , cumulative, name]) => [name, Number(cumulative)])),
  };
}
