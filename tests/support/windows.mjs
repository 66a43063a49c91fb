// Windows programs, built here and run by Wine. `make test-windows` provides the environment that these need.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { basename, join } from "node:path";
import { underWine } from "./command.mjs";
import { Compiler, root, runTool, temporaryDirectory } from "./ocaml.mjs";

assert.ok(underWine, "these tests need HOLDFAST_BINARY to name holdfast.exe: run `make test-windows`");

/** For `compile`. */
export const windowsCompilers = ["4.14", "5.3"].map((version) => new Compiler(version, "windows-ocaml"));

/** How Windows programs name a Linux path. */
export const windowsPath = (path) => `Z:${path.replaceAll("/", "\\")}`;

/** Gives spawnSync's result, as text. `options.env` adds to the environment. */
export function wine(program, args = [], options = {}) {
  const env = { ...process.env, ...options.env };
  const result = spawnSync("wine", [program, ...args], { encoding: "utf8", timeout: 300_000, ...options, env });
  assert.ifError(result.error);
  return result;
}

/** Builds tests/windows/programs/NAME.c and returns the executable's path. */
export function compileProbe(name, directory = temporaryDirectory()) {
  const output = join(directory, `${basename(name)}.exe`);
  const source = join(root, "tests/windows/programs", `${name}.c`);
  runTool("x86_64-w64-mingw32-gcc", ["-municode", "-Wall", "-Wextra", "-Werror", source, "-o", output]);
  return output;
}

/** The standard output of the Linux build of the command, which must succeed. */
export function linuxHoldfast(args, options) {
  return runTool(join(root, "build/linux/holdfast"), args, options);
}
