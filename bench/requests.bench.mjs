// How long a snapshot on request pauses a loaded server, beside a periodic one.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { compile, compilers } from "../tests/support/ocaml.mjs";
import { holdfastBinary, printResults, temporaryDirectory } from "./measure.mjs";

const SNAPSHOTS = 11;
const INTERVAL_MS = 1500;

// Both copy the same process in the same way, so the ratio is 1 but for the noise of two runs.
const NOISE = 1.1;

function holdfast(...args) {
  const { status, stdout, stderr } = spawnSync(holdfastBinary, args, { encoding: "utf8" });
  if (status !== 0) throw new Error(`holdfast ${args.join(" ")} failed: ${stderr}`);
  return stdout;
}

/** The median of the slowest requests, of which each snapshot makes one. `act` is called once in each interval. */
async function medianPause(program, schedule, act) {
  const file = join(temporaryDirectory(), "server.holdfast");
  const flags = ["-q", "--names", "off", "-o", file, "--snapshot", schedule];
  const run = spawn(holdfastBinary, ["run", ...flags, "--", program], { stdio: ["pipe", "pipe", "inherit"] });
  const closed = once(run, "close");
  const lines = createInterface(run.stdout)[Symbol.asyncIterator]();
  await lines.next();
  for (let count = 0; count < SNAPSHOTS; count++) {
    const interval = sleep(INTERVAL_MS);
    act(run.pid);
    await interval;
  }
  run.stdin.end();
  const slowest = JSON.parse((await lines.next()).value).sort((left, right) => right - left);
  await closed;
  return slowest[Math.floor(SNAPSHOTS / 2)];
}

for (const compiler of compilers.filter(({ version }) => version !== "4.13" || compilers.length === 1)) {
  const program = compile(compiler, { sources: ["bench/snapshot/server.ml"], packages: ["unix"] });
  const periodic = await medianPause(program, `every=${INTERVAL_MS}ms`, () => {});
  const requested = await medianPause(program, "none", (pid) => holdfast("control", `${pid}`, "snapshot", "asked"));
  printResults(`A loaded server on OCaml ${compiler.version}`, [
    { name: "pause of a snapshot on request / of a periodic one", ours: requested, peer: periodic, atMost: NOISE },
  ]);
}
