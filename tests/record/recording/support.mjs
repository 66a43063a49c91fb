import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { holdfast, holdfastJson } from "../../support/command.mjs";
import { compile, compilers, root, temporaryDirectory } from "../../support/ocaml.mjs";

export const MB = 1e6;

export const sourceOf = (name) => readFileSync(join(root, "tests/record/recording", name), "utf8");

const built = new Map();

/** `form` is "preloaded" or "preloaded bytecode", where Holdfast.mark does nothing, "linked" or "bytecode". */
export function program(compiler, form, name = "scenarios.ml") {
  const key = [compiler.version, form, name].join();
  const isLinked = !form.startsWith("preloaded");
  const standIn = isLinked ? {} : { "holdfast.ml": "let mark (_ : string) = ()" };
  if (!built.has(key)) {
    const options = {
      sources: { ...standIn, [name]: sourceOf(name) },
      packages: isLinked ? ["unix", "holdfast"] : ["unix"],
      threads: true,
      bytecode: form.endsWith("bytecode"),
    };
    built.set(key, compile(compiler, options));
  }
  return built.get(key);
}

/** Calls `define` with a label, a function that gives the scenarios' executable, the form and the compiler. */
export function forEachBuild(forms, define) {
  for (const compiler of compilers) {
    for (const form of forms) {
      define(`${compiler.version}, ${form}`, () => program(compiler, form), form, compiler);
    }
  }
}

/** Runs `holdfast run --quiet` in a new directory; gives spawnSync's result with `file` and `directory`. */
export function record(commandLine, flags = [], options = {}) {
  const directory = options.cwd ?? temporaryDirectory();
  const file = join(directory, "out.holdfast");
  const result = holdfast(["run", "--quiet", "-o", file, ...flags, "--", ...commandLine], {
    ...options,
    cwd: directory,
  });
  return { ...result, file, directory };
}

/** The recording of a run that must succeed without a word on standard error. */
export function recorded(commandLine, flags, options) {
  const result = record(commandLine, flags, options);
  assert.deepEqual([result.status, result.stderr], [0, ""]);
  return result.file;
}

/** Runs a program without `holdfast run`, in a new directory unless `options.cwd` is given. */
export function runAlone([command, ...args], variables = {}, options = {}) {
  const directory = options.cwd ?? temporaryDirectory();
  const env = { ...process.env, ...variables };
  return { ...spawnSync(command, args, { encoding: "utf8", timeout: 120_000, env, cwd: directory }), directory };
}

export const info = (file) => holdfastJson(["info", file]);
export const top = (file, ...flags) => holdfastJson(["top", file, "--limit", "all", ...flags]);
export const bytesOf = (table, name) => table.rows.find((row) => row.name === name)?.bytes ?? 0;

/** Samples are binomial, so six standard deviations fail a sound recorder about twice in a thousand million. */
export function assertSampled(bytes, expected, rate = 1e-4) {
  const tolerance = 6 * Math.sqrt((expected * 8) / rate);
  assert.ok(Math.abs(bytes - expected) <= tolerance, `${bytes} bytes is not within ${tolerance} of ${expected}`);
}

export function assertOneMessage(stderr, pattern) {
  assert.match(stderr, /^holdfast: [^\n]*\n$/);
  assert.match(stderr, pattern);
}
