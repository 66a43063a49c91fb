// What `holdfast run --cpu` costs ocamlopt, beside `perf record --call-graph dwarf` at the same rate.
import { copyFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { compilerFor } from "../tests/support/ocaml.mjs";
import { holdfastBinary, measure, printResults, temporaryDirectory } from "./measure.mjs";

const ROUNDS = 7;
const COMPILATIONS = 12;

const compiler = compilerFor("5.3");
const cwd = temporaryDirectory();
copyFileSync(join(compiler.run("ocamlopt", ["-where"]).trim(), "camlinternalFormat.ml"), join(cwd, "big.ml"));
const work = [compiler.tool("ocamlopt.opt"), "-w", "-a", "-g", "-c", ...Array(COMPILATIONS).fill("big.ml")];

const run = [holdfastBinary, "run", "--quiet", "--cpu", "-o", "output"];
const variants = {
  plain: [],
  cpu: [...run, "--rate", "0", "--snapshot", "none", "--"],
  everything: [...run, "--"],
  perf: ["perf", "record", "-q", "-F", "1000", "--call-graph", "dwarf", "--no-buildid-cache", "-o", "output", "--"],
};

// The variants take turns, so that a slow spell of the machine does not fall on one of them.
const best = {};
for (let round = 0; round < ROUNDS; round++) {
  for (const [name, prefix] of Object.entries(variants)) {
    rmSync(join(cwd, "output"), { force: true });
    const [command, ...args] = [...prefix, ...work];
    const seconds = measure(command, args, { cwd, env: compiler.env }).cpuSeconds;
    if (!(best[name]?.seconds < seconds)) {
      best[name] = { seconds, bytes: statSync(join(cwd, "output"), { throwIfNoEntry: false })?.size };
    }
  }
}

const beside = (name, variant, atMost) => ({ name, ours: best[variant].seconds, peer: best.plain.seconds, atMost });
printResults("CPU time of ocamlopt 5.3 when profiled; the peer is the plain run, and for the file perf's", [
  beside("run --cpu --rate 0 --snapshot none", "cpu", 1.03),
  beside("run --cpu, with allocations and snapshots", "everything"),
  beside("perf record --call-graph dwarf", "perf"),
  { name: "file", unit: "bytes", ours: best.cpu.bytes, peer: best.perf.bytes, atMost: 1 / 20 },
]);
