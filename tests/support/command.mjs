// Runs the holdfast under test: HOLDFAST_BINARY, by default the Linux build. An .exe runs through Wine.
// In scripts/with-arm64 the arm64 build records, in the emulated machine, and the reports are made here.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { join, resolve } from "node:path";
import { isEmulating, onTarget, root } from "./files.mjs";

export const binary = resolve(root, process.env.HOLDFAST_BINARY || "build/linux/holdfast");
export const underWine = binary.endsWith(".exe");

/** The folder of the whole corpus, or undefined. */
export const corpus = process.env.HOLDFAST_CORPUS ? resolve(root, process.env.HOLDFAST_CORPUS) : undefined;

/** Under `make soak`, tests that repeat something do so at their full size. */
export const soaking = Boolean(process.env.HOLDFAST_SOAK);

/** A function's name in JSON, as text shows it. */
export const spelt = (name) => name.replace(/^(Stdlib|Dune__exe)__/, "");

export const fixture = (...parts) => join(root, "tests/fixtures", ...parts);

export const arm64Binary = join(root, "build/arm64/holdfast");
const needsProgram = new Set(["run", "snapshot", "names", "places", "control"]);

function commandLine(args, program = binary) {
  if (underWine) return ["wine", [program, ...args]];
  return isEmulating && needsProgram.has(args[0]) ? onTarget(arm64Binary, args) : [program, args];
}

// A sanitizer's finding must not pass for the exit status 1 of unreadable input.
// Without a reader on PATH, a test gets plain names whichever compilers the machine has.
const environment = (added) => ({
  ...process.env,
  ASAN_OPTIONS: "exitcode=99",
  UBSAN_OPTIONS: "exitcode=99",
  HOLDFAST_NAMES: "installed",
  ...added,
});

/** Gives spawnSync's result, as text unless `options.encoding` says otherwise. `options.env` adds to the environment. */
export function holdfast(args, options = {}) {
  const result = spawnSync(...commandLine(args), {
    encoding: "utf8",
    maxBuffer: 1 << 30,
    timeout: 300_000,
    ...options,
    env: environment(options.env),
  });
  if (result.error && result.error.code !== "EPIPE") throw result.error;
  return result;
}

/** Starts the command and gives the child process. `options.binary` names another build. */
export function spawnHoldfast(args, options = {}) {
  return spawn(...commandLine(args, options.binary), { ...options, env: environment(options.env) });
}

/** The stdout of a command that must succeed. */
export function holdfastText(args, options) {
  const result = holdfast(args, options);
  assert.equal(result.status, 0, `holdfast ${args.join(" ")}\n${result.stderr}`);
  return result.stdout;
}

/** The object that a command that must succeed prints with --json. */
export function holdfastJson(args, options) {
  return JSON.parse(holdfastText([...args, "--json"], options));
}

/** Asserts that the command exits with `status`, prints no report, and says something that matches `message`. */
export function assertRefused(args, status, message, options) {
  const result = holdfast(args, options);
  assert.equal(result.status, status, `holdfast ${args.join(" ")}\n${result.stderr}`);
  assert.equal(result.stdout, "");
  assert.match(result.stderr, message);
}
