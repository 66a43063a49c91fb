// A recorded program that runs until it is told to end, and holds as much as it is told to.
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { holdfast, spawnHoldfast } from "./command.mjs";
import { compile, compilers, temporaryDirectory } from "./ocaml.mjs";
import { until } from "./outside.mjs";

let executable;

/** For a command that is to find the program's names. */
export const withNames = () => ({ env: compilers[0].envWithTypeReader });

/**
 * Starts it under `holdfast run` with these flags, until the test `t` ends. `ask` takes a line of hoard.ml's, `finish`
 * lets the program end, and `kill` ends `run` and the program at once.
 */
export async function startHoard(t, flags = []) {
  executable ??= compile(compilers[0], { sources: ["tests/record/running/hoard.ml"], flags: ["-bin-annot"] });
  const directory = temporaryDirectory();
  const file = join(directory, "hoard.holdfast");
  const args = ["run", "-q", "--seed", "1", "-o", file, ...flags, "--", executable];
  const run = spawnHoldfast(args, { ...withNames(), stdio: ["pipe", "pipe", "inherit"] });
  const closed = once(run, "close");
  const answers = createInterface(run.stdout)[Symbol.asyncIterator]();
  function finish() {
    run.stdin.end();
    return closed;
  }
  t.after(finish);
  async function ask(line) {
    run.stdin.write(`${line}\n`);
    await answers.next();
  }
  const info = () => JSON.parse(holdfast(["info", file, "--json"]).stdout || "null");
  await ask("keep 1");
  await until(() => info()?.allocations?.total_bytes > 0);
  const [{ pid }] = info().processes;

  function kill() {
    run.kill("SIGKILL");
    process.kill(pid, "SIGKILL");
    return closed;
  }
  const peakBeside = () => readdirSync(directory).find((name) => name.endsWith(".peak"));
  return { directory, file, pid, ask, info, finish, kill, peakBeside };
}
