// A recorded service that holds a known heap and waits in a chosen way. See tests/record/requests/service.ml.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { holdfastJson, spawnHoldfast } from "./command.mjs";
import { compile, temporaryDirectory } from "./ocaml.mjs";
import { build, heap, sourceOf, until } from "./outside.mjs";

const FILES = ["service_stubs.c", "service.ml"];

/** It links the threads library, as every Lwt program does. */
export const buildService = (compiler, packages = []) => build(compiler, FILES, packages, "requests");

export function buildWithoutThreads(compiler, bytecode = false) {
  const sources = Object.fromEntries(FILES.map((name) => [name, sourceOf(name, "requests")]));
  return compile(compiler, {
    sources: { "parallel.ml": "let spawn work = work", ...sources },
    packages: ["unix"],
    bytecode,
    flags: ["-bin-annot", "-ccopt", "-Wl,-E"],
  });
}

/** Follows a child whose service ends with the test, and waits until that is ready. */
export async function awaitService(t, child) {
  const service = { child, closed: once(child, "close"), stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].on("data", (data) => {
      service[stream] += data;
    });
  }
  t.after(() => {
    if (service.pid && isAlive(service.pid)) process.kill(service.pid, "SIGKILL");
    child.stdin.destroy();
    return service.closed;
  });
  await until(() => /ready \d+\s/.test(service.stdout) || child.stdout.readableEnded);
  assert.match(service.stdout, /ready/, service.stderr);
  service.pid = Number(service.stdout.match(/ready (\d+)/)[1]);
  return service;
}

export const recordingFlags = (file) => ["--seed", "1", "--rate", "1e-2", "-o", file];

export async function startService(t, commandLine, flags = ["-q"], env = {}) {
  const directory = temporaryDirectory();
  const file = join(directory, "service.holdfast");
  const child = spawnHoldfast(["run", ...recordingFlags(file), ...flags, "--", ...commandLine], { env });
  return Object.assign(await awaitService(t, child), { directory, file });
}

function stateOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/stat`, "utf8").match(/\) (.) /)[1];
  } catch {
    return "Z";
  }
}

export const isAlive = (pid) => stateOf(pid) !== "Z";
export const untilAsleep = (pid) => until(() => stateOf(pid) === "S");
export const untilSuspended = (pid) => until(() => stateOf(pid) === "T");

export const snapshotNames = (file) => holdfastJson(["info", file]).snapshots.map(({ name }) => name);

const TOKEN_BYTES = 8 + 1008;

/** The sessions are a binding, a record and a token each, in a table whose array has at most a word for each. */
export function assertHoldsSessions(file, count, ...flags) {
  const [{ name, bytes }] = heap(file, "root", ...flags).rows;
  assert.match(name, /^Service(\.sessions|\[\d+\])$/);
  const spare = bytes - count * (32 + 24 + TOKEN_BYTES);
  assert.ok(spare > 0 && spare < 8 * count, `${bytes} bytes`);
}

/** With 2,500 samples of the tokens, 12% is six deviations, which fewer than one run in 10^8 exceeds. */
export function assertHasSites(file, count, ...flags) {
  const [{ bytes, selector }] = heap(file, "site", ...flags).rows;
  assert.match(selector, /open_session|Bytes\.make/);
  assert.ok(Math.abs(bytes / (count * TOKEN_BYTES) - 1) < 0.12, `${bytes} bytes`);
}
