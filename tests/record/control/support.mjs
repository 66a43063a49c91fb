import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { holdfastJson, spawnHoldfast } from "../../support/command.mjs";
import { compile, root, temporaryDirectory } from "../../support/ocaml.mjs";

const sourceOf = (name) => readFileSync(join(root, "tests/record/control", name), "utf8");

const built = new Map();

/** The executable of obedient.ml. `form` is "preloaded", "linked" or "bytecode". */
export function obedient(compiler, form = "preloaded") {
  const key = `${compiler.name} ${form}`;
  const worker = compiler.hasDomains ? ["Domain.spawn work", "Domain"] : ["Thread.create work ()", "Thread"];
  if (!built.has(key)) {
    const sources = {
      "parallel.ml": `let spawn work = let worker = ${worker[0]} in fun () -> ${worker[1]}.join worker`,
      "stubs.c": sourceOf("stubs.c"),
      "obedient.ml": sourceOf("obedient.ml"),
    };
    const packages = form === "preloaded" ? ["unix"] : ["unix", "holdfast"];
    built.set(
      key,
      compile(compiler, { sources, packages, threads: !compiler.hasDomains, bytecode: form === "bytecode" }),
    );
  }
  return built.get(key);
}

/** The processes that answered. */
export const control = (target, ...words) => holdfastJson(["control", `${target}`, ...words]).processes;

async function follow(t, child, file) {
  const closed = once(child, "close");
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
  const program = { child, file, closed, stderr: "" };
  child.stderr.on("data", (text) => {
    program.stderr += text;
  });
  child.stdin.on("error", () => {});
  t.after(() => child.stdin.end() && closed);

  /** Gives the pid of the process that obeyed the last of these lines. */
  program.ask = async (...lines) => {
    let answer;
    for (const line of lines) {
      child.stdin.write(`${line}\n`);
      answer = await answers.next();
      assert.ok(!answer.done, `no answer to "${line}": ${program.stderr}`);
    }
    return Number(answer.value);
  };
  program.finish = async (expected = /^$/) => {
    child.stdin.end();
    assert.equal((await closed)[0], 0, program.stderr);
    assert.match(program.stderr, expected);
  };
  program.pid = await program.ask("pid");
  return program;
}

/** Starts it under `holdfast run`, until the test `t` ends. */
export function startRecorded(t, commandLine, flags = []) {
  const file = join(temporaryDirectory(), "out.holdfast");
  return follow(t, spawnHoldfast(["run", "-q", "--seed", "1", "-o", file, ...flags, "--", ...commandLine]), file);
}

/** Starts a linked one by itself, with these variables. */
export function startAlone(t, [command, ...args], variables = {}) {
  const env = {
    ...process.env,
    HOLDFAST: join(temporaryDirectory(), "out.holdfast"),
    HOLDFAST_SEED: "1",
    ...variables,
  };
  return follow(t, spawn(command, args, { env }), env.HOLDFAST);
}

/** The bytes that each of the program's four makers has in a table by function. */
export function bytesByMaker(rows) {
  const bytesOf = (maker) =>
    rows.filter((row) => row.name.includes(`Obedient.${maker}`)).reduce((sum, row) => sum + row.bytes, 0);
  return ["first", "second", "third", "fourth"].map(bytesOf);
}
