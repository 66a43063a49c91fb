// A real eventlog of 1 GB, beside a program that only decodes it with the ghc-events library.
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { runTool } from "../tests/support/ocaml.mjs";
import { bestOf, holdfastBinary, printResults, root, temporaryDirectory } from "./measure.mjs";

const LOG_BYTES = 1e9;
const TRIAL_ROUNDS = 20_000;
const MAX_BYTES = 200e6;

function build(name, ...flags) {
  const directory = temporaryDirectory();
  const program = join(directory, name);
  runTool("ghc", ["-O2", ...flags, "-outputdir", directory, join(root, "bench/eventlog", `${name}.hs`), "-o", program]);
  return program;
}

function writeLog(path) {
  const busy = build("Busy", "-eventlog", "-rtsopts");
  const write = (rounds) =>
    runTool(busy, [String(rounds), "+RTS", "-l", "-hT", "-i0.1", `-ol${path}`], { cwd: temporaryDirectory() });
  write(TRIAL_ROUNDS);
  write(Math.ceil((1.01 * TRIAL_ROUNDS * LOG_BYTES) / statSync(path).size));
  assert.ok(statSync(path).size >= LOG_BYTES);
}

const log = join(temporaryDirectory(), "busy.eventlog");
writeLog(log);
const peer = bestOf(2, build("Decode"), [log]);

function rows(command, atMost) {
  const run = bestOf(3, holdfastBinary, [command, log, "--json"]);
  if (command === "info") assert.equal(JSON.parse(run.stdout).timeline.events, Number(peer.stdout));
  return [
    { name: command, ours: run.cpuSeconds, peer: peer.cpuSeconds, atMost },
    { name: "  memory", unit: "bytes", ours: run.peakBytes, atMost: MAX_BYTES },
  ];
}

printResults("An eventlog of 1 GB, in CPU time; the peer is ghc-events decoding it", [
  ...rows("info", 1 / 10),
  ...rows("top"),
  ...rows("gc"),
]);
