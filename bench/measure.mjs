// What benchmarks share: a command's CPU time, peak memory and instructions, and a table of results against targets.
import { execFile, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { root, temporaryDirectory } from "../tests/support/files.mjs";

export { root, temporaryDirectory };

export const holdfastBinary = resolve(root, process.env.HOLDFAST_BINARY ?? "build/linux/holdfast");

/** A path in the corpus that HOLDFAST_CORPUS names, or undefined when there is none. */
export function corpusFile(name) {
  const path = process.env.HOLDFAST_CORPUS && resolve(process.env.HOLDFAST_CORPUS, name);
  return path && existsSync(path) ? path : undefined;
}

function runChecked(command, args, options) {
  const result = spawnSync(command, args, { encoding: "utf8", maxBuffer: 1 << 30, ...options });
  if (result.status !== 0) {
    throw new Error(`${[command, ...args].join(" ")} failed: ${result.error ?? result.stderr}`);
  }
  return result;
}

// Bash's `time` has milliseconds, and GNU time has the peak resident size.
const TIMED = 'TIMEFORMAT="%3U %3S %3R"; { time /usr/bin/time -f %M -o "$0/peak" "$@" 2>&3; } 3>&2 2>"$0/times"';

/** One run, children included: { cpuSeconds, wallSeconds, peakBytes, stdout, stderr }. Options are spawnSync's. */
export function measure(command, args, options = {}) {
  const directory = temporaryDirectory();
  const { stdout, stderr } = runChecked("bash", ["-c", TIMED, directory, command, ...args], options);
  return { ...readMeasures(directory), stdout, stderr };
}

/** Runs jobs of { commandLine, options } at the same time on one core, and gives the CPU seconds of each. */
export function measureTogether(jobs) {
  return Promise.all(
    jobs.map(async ({ commandLine, options }) => {
      const directory = temporaryDirectory();
      await promisify(execFile)("taskset", ["-c", "0", "bash", "-c", TIMED, directory, ...commandLine], options);
      return readMeasures(directory).cpuSeconds;
    }),
  );
}

function readMeasures(directory) {
  const times = readFileSync(join(directory, "times"), "utf8").replaceAll(",", ".");
  const [user, system, wallSeconds] = times.split(" ").map(Number);
  const peakBytes = Number(readFileSync(join(directory, "peak"), "utf8")) * 1024;
  return { cpuSeconds: user + system, wallSeconds, peakBytes };
}

/** The run with the least CPU time among `count`. */
export function bestOf(count, command, args, options = {}) {
  const runs = Array.from({ length: count }, () => measure(command, args, options));
  return runs.reduce((best, run) => (run.cpuSeconds < best.cpuSeconds ? run : best));
}

/** The instructions that the command executes, counted by callgrind; with `children`, also those of what it starts. */
export function instructions(command, args, { children = false, ...options } = {}) {
  const valgrindArgs = [
    "--tool=callgrind",
    `--callgrind-out-file=${join(temporaryDirectory(), "%p.out")}`,
    `--trace-children=${children ? "yes" : "no"}`,
  ];
  const { stderr } = runChecked("valgrind", [...valgrindArgs, command, ...args], options);
  const counts = [...stderr.matchAll(/^==\d+== Collected : (\d+)$/gm)].map((match) => Number(match[1]));
  if (counts.length === 0) {
    throw new Error(`callgrind counted nothing:\n${stderr}`);
  }
  return counts.reduce((sum, count) => sum + count);
}

function figure(value, unit) {
  if (value === undefined) {
    return "";
  }
  if (unit === "bytes") {
    return `${(value / 1e6).toFixed(1)} MB`;
  }
  if (unit === "ratio") {
    return value > 0 && value < 0.5 ? `1/${Number((1 / value).toPrecision(3))}` : `${value.toFixed(2)}x`;
  }
  return `${value.toLocaleString("en", { maximumSignificantDigits: 4 })} ${unit}`;
}

function cellsOf({ name, unit = "s", ours, peer, atMost }) {
  const ratio = peer === undefined ? undefined : ours / peer;
  const cells = [name, figure(ours, unit), figure(peer, unit), figure(ratio, "ratio")];
  if (atMost === undefined) {
    return [...cells, "", ""];
  }
  const met = (ratio ?? ours) <= atMost;
  if (!met) {
    process.exitCode = 1;
  }
  return [...cells, figure(atMost, ratio === undefined ? unit : "ratio"), met ? "met" : "MISSED"];
}

/**
 * Prints rows of { name, ours, peer?, atMost?, unit? }. `unit` is "s" (the default), "bytes" or any word. `atMost`
 * bounds ours / peer, or `ours` in a row without a peer. A missed target makes the process exit with status 1.
 */
export function printResults(title, rows) {
  const lines = [["", "OURS", "PEER", "RATIO", "AT MOST", ""], ...rows.map(cellsOf)];
  const widths = lines[0].map((_, column) => Math.max(...lines.map((cells) => cells[column].length)));
  console.log(`\n${title}`);
  for (const cells of lines) {
    const padded = cells.map((cell, column) => (column ? cell.padStart(widths[column]) : cell.padEnd(widths[column])));
    console.log(`  ${padded.join("  ").trimEnd()}`);
  }
}
