// What `holdfast run --cpu` costs ocamlopt, beside `perf record --call-graph dwarf` at the same rate.
//
// A machine's speed drifts by more than the cost. So the variants run at the same time on one core, where the drift falls
// on all alike, and their CPU times are compared.
import { copyFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { compilerFor, runTool } from "../tests/support/ocaml.mjs";
import { holdfastBinary, measureTogether, printResults, root, temporaryDirectory } from "./measure.mjs";

const ROUNDS = 3;
const COMPILATIONS = 12;

const compiler = compilerFor("5.3");
const source = join(compiler.run("ocamlopt", ["-where"]).trim(), "camlinternalFormat.ml");
const work = [compiler.tool("ocamlopt.opt"), "-w", "-a", "-g", "-c", ...Array(COMPILATIONS).fill("big.ml")];

const emptyHandler = join(temporaryDirectory(), "empty_handler.so");
runTool("cc", ["-O2", "-shared", "-fPIC", join(root, "bench/overhead/empty_handler.c"), "-o", emptyHandler]);

const run = [holdfastBinary, "run", "--quiet", "--cpu", "-o", "output"];
const variants = {
  plain: [],
  again: [],
  empty: ["env", `LD_PRELOAD=${emptyHandler}`],
  cpu: [...run, "--rate", "0", "--snapshot", "none", "--"],
  perf: ["perf", "record", "-q", "-F", "1000", "--call-graph", "dwarf", "--no-buildid-cache", "-o", "output", "--"],
};

const totals = Object.fromEntries(Object.keys(variants).map((name) => [name, { seconds: 0 }]));
for (let round = 0; round < ROUNDS; round++) {
  const jobs = Object.entries(variants).map(([name, prefix]) => {
    const cwd = temporaryDirectory();
    copyFileSync(source, join(cwd, "big.ml"));
    return { name, commandLine: [...prefix, ...work], options: { cwd, env: compiler.env } };
  });
  const seconds = await measureTogether(jobs);
  for (const [index, { name, options }] of jobs.entries()) {
    totals[name].seconds += seconds[index] / ROUNDS;
    totals[name].bytes = statSync(join(options.cwd, "output"), { throwIfNoEntry: false })?.size;
  }
}

const beside = (name, variant, atMost) => ({ name, ours: totals[variant].seconds, peer: totals.plain.seconds, atMost });
printResults("CPU time of ocamlopt 5.3 when profiled; the peer is the plain run, and for the file perf's", [
  beside("the plain run again", "again"),
  beside("an empty signal handler", "empty"),
  beside("run --cpu --rate 0 --snapshot none", "cpu", totals.empty.seconds / totals.plain.seconds + 0.015),
  beside("perf record --call-graph dwarf", "perf"),
  { name: "file", unit: "bytes", ours: totals.cpu.bytes, peer: totals.perf.bytes, atMost: 1 / 20 },
]);
