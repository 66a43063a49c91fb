// What `holdfast run --native` adds to ocamlopt, and to a loop of malloc and free beside heaptrack.
//
// As in cpu.bench.mjs, the variants run at the same time on one core, and their CPU times are compared.
import { compile, compilers } from "../tests/support/ocaml.mjs";
import { holdfastBinary, measureTogether, printResults, temporaryDirectory } from "./measure.mjs";
import { prepareProgram } from "./programs.mjs";

const ROUNDS = 2;
const BLOCKS = 5_000_000;

const run = [holdfastBinary, "run", "--quiet", "--names", "off", "--snapshot", "none", "-o", "output"];
const variants = { plain: [], recorded: [...run, "--"], native: [...run, "--native", "--"] };

async function meanSeconds(prefixes, prepare) {
  const totals = Object.fromEntries(Object.keys(prefixes).map((name) => [name, 0]));
  for (let round = 0; round < ROUNDS; round++) {
    const jobs = Object.values(prefixes).map((prefix) => {
      const { commandLine, cwd } = prepare();
      return { commandLine: [...prefix, ...commandLine], options: { cwd } };
    });
    const seconds = await measureTogether(jobs);
    for (const [index, name] of Object.keys(prefixes).entries()) totals[name] += seconds[index] / ROUNDS;
  }
  return totals;
}

const compiling = await meanSeconds(variants, () => prepareProgram("ocamlopt"));
printResults("CPU time of ocamlopt; the peer is the plain run", [
  { name: "run --snapshot none", ours: compiling.recorded, peer: compiling.plain },
  { name: "the same with --native", ours: compiling.native, peer: compiling.plain },
  {
    name: "the plain run, plus what --native adds",
    ours: compiling.plain + compiling.native - compiling.recorded,
    peer: compiling.plain,
    atMost: 1.03,
  },
]);

const loop = compile(compilers[0], {
  sources: ["bench/overhead/malloc_loop_stubs.c", "bench/overhead/malloc_loop.ml"],
});
const looping = await meanSeconds({ ...variants, heaptrack: ["heaptrack", "-o", "output"] }, () => ({
  commandLine: [loop, String(BLOCKS)],
  cwd: temporaryDirectory(),
}));
printResults(`CPU time of ${BLOCKS.toLocaleString("en")} calls each of malloc and free`, [
  { name: "plain", ours: looping.plain },
  { name: "run --snapshot none", ours: looping.recorded },
  {
    name: "added by run --native, beside heaptrack",
    ours: looping.native - looping.plain,
    peer: looping.heaptrack - looping.plain,
    atMost: 1 / 5,
  },
]);
