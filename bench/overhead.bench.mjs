// What `holdfast run` costs with its defaults, beside the plain run: the whole tree of processes, and the summary.
//
// The copies that write snapshots are hidden from the program's own accounts, so perf counts the CPU time, and the
// memory is the greatest sum of the processes' proportional set sizes, read a hundred times a second.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { compile, compilers } from "../tests/support/ocaml.mjs";
import { holdfastBinary, printResults, temporaryDirectory } from "./measure.mjs";
import { prepareProgram } from "./programs.mjs";

const ROUNDS = 2;
const PROGRAMS = ["ocamlopt", "js_of_ocaml", "coqc", "frama-c"];
const SCALES = { churn: 80, grow: 35, cache: 140, buffers: 50, floats: 30, listmap: 240, deep: 35 };

function bytesOfProcess(pid, session) {
  try {
    if (readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ")[3] !== session) return 0;
    if (readFileSync(`/proc/${pid}/comm`, "utf8") === "perf\n") return 0;
    return 1024 * Number(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8").match(/^Pss: +(\d+)/m)[1]);
  } catch {
    return 0; // It has ended.
  }
}

async function measureTree(commandLine, cwd) {
  const report = join(temporaryDirectory(), "times");
  const counted = ["perf", "stat", "-x,", "-e", "task-clock", "-o", report, "--", ...commandLine];
  const child = spawn("sh", ["-c", 'ulimit -s unlimited; exec "$@"', "sh", ...counted], {
    cwd,
    detached: true,
    stdio: "ignore",
  });
  let bytes = 0;
  const timer = setInterval(() => {
    const later = readdirSync("/proc").filter((name) => Number(name) >= child.pid);
    bytes = Math.max(
      bytes,
      later.reduce((sum, pid) => sum + bytesOfProcess(pid, String(child.pid)), 0),
    );
  }, 10);
  const [status] = await once(child, "exit");
  clearInterval(timer);
  if (status !== 0) throw new Error(`${commandLine.join(" ")} failed`);
  return { seconds: Number(readFileSync(report, "utf8").match(/^([\d.]+),msec/m)[1]) / 1000, bytes };
}

async function compare(name, { commandLine, cwd }, atMost, flags = []) {
  const runs = { plain: [], recorded: [] };
  for (let round = 0; round < ROUNDS; round++) {
    const output = join(temporaryDirectory(), "run.holdfast");
    runs.plain.push(await measureTree(commandLine, cwd));
    runs.recorded.push(await measureTree([holdfastBinary, "run", ...flags, "-o", output, "--", ...commandLine], cwd));
  }
  const least = (key) => ({
    ours: Math.min(...runs.recorded.map((run) => run[key])),
    peer: Math.min(...runs.plain.map((run) => run[key])),
  });
  return [
    { name: `${name}: CPU`, ...least("seconds"), atMost },
    { name: `${name}: memory`, unit: "bytes", ...least("bytes"), atMost: 1.6 },
  ];
}

const real = [];
for (const name of PROGRAMS) real.push(await compare(name, prepareProgram(name)));
const mean = real.reduce((product, [{ ours, peer }]) => (product * ours) / peer, 1) ** (1 / real.length);
printResults("The default run of real programs; the peer is the plain run", [
  ...real.flat(),
  { name: "CPU, geometric mean", unit: "ratio", ours: mean, atMost: 1.25 },
  (await compare("ocamlopt with --cpu", prepareProgram("ocamlopt"), 1.15, ["--cpu"]))[0],
  (await compare("ocamlopt with --names off", prepareProgram("ocamlopt"), undefined, ["--names", "off"]))[0],
  ...(await compare("ocamlc.byte", prepareProgram("ocamlc.byte"))),
]);

const shapes = compile(compilers[0], { sources: ["bench/overhead/shapes.ml"] });
const rows = [];
for (const [name, scale] of Object.entries(SCALES))
  rows.push(...(await compare(name, { commandLine: [shapes, name, String(scale)], cwd: temporaryDirectory() }, 1.5)));
printResults(`The default run of bench/overhead/shapes.ml on OCaml ${compilers[0].version}`, rows);
