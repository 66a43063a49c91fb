// Programs to take snapshots of from outside, and ways to compare what is found.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { holdfastJson } from "./command.mjs";
import { compile, root } from "./ocaml.mjs";

export const sourceOf = (name, folder = "outside") => readFileSync(join(root, "tests/record", folder, name), "utf8");

/** FILE:LINE of a comment in one of those files. */
export function lineOf(name, comment) {
  const lines = sourceOf(name).split("\n");
  return `${name}:${lines.findIndex((line) => line.includes(`(* ${comment} *)`)) + 1}`;
}

/** Builds files of a folder of tests/record. Their Parallel.spawn starts a domain where there are any, or else a thread. */
export function build(compiler, names, packages = [], folder = "outside", flags = []) {
  const [start, wait] = compiler.hasDomains ? ["Domain.spawn f", "Domain.join"] : ["Thread.create f ()", "Thread.join"];
  const sources = {
    "parallel.ml": `let spawn (f : unit -> unit) = let started = ${start} in fun () -> ${wait} started`,
    ...Object.fromEntries(names.map((name) => [name, sourceOf(name, folder)])),
  };
  // conda-forge's compilers don't export the symbols that remain after stripping by themselves.
  const allFlags = compiler.family === "ocaml" ? ["-ccopt", "-Wl,-E", ...flags] : flags;
  return compile(compiler, { sources, threads: true, packages: ["unix", ...packages], flags: allFlags });
}

export async function until(condition) {
  for (let tries = 0; !condition(); tries++) {
    assert.ok(tries < 12_000, `gave up waiting for ${condition}`);
    await sleep(5);
  }
}

/** Follows a child, which ends with the test. `finish` gives it a byte, and asserts that it then ends well. */
export function follow(context, child) {
  const closed = once(child, "close");
  const followed = { pid: child.pid, stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].on("data", (data) => {
      followed[stream] += data;
    });
  }
  context.after(() => child.kill("SIGKILL"));
  followed.finish = async () => {
    child.stdin.end("x");
    assert.deepEqual(await closed, [0, null], followed.stderr);
    assert.match(followed.stdout, /done\r?\n$/);
  };
  return followed;
}

/** The distinct letters that `ps` would give as the states of the process's threads. */
export function states(pid) {
  const stateOf = (id) => {
    try {
      return readFileSync(`/proc/${pid}/task/${id}/stat`, "utf8").match(/\) (.) /)[1];
    } catch {
      return "";
    }
  };
  return [...new Set(readdirSync(`/proc/${pid}/task`).map(stateOf))].join("");
}

export const heap = (file, by, ...flags) => holdfastJson(["heap", file, "--by", by, "--limit", "all", ...flags]);

/** The rows that hold an array of some thousands of words, as "THOUSANDS KIND NAME DETAIL". */
export const largeRoots = (file, ...flags) =>
  heap(file, "root", ...flags)
    .rows.filter((row) => row.bytes > 50_000)
    .map((row) => [Math.floor(row.bytes / 8000), row.kind, row.name, row.detail].join(" ").trim());
