// Windows programs, built here and run by Wine. `make test-windows` provides the environment that these need.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { binary, holdfast, underWine } from "./command.mjs";
import { Compiler, root, runTool, temporaryDirectory } from "./ocaml.mjs";

assert.ok(underWine, "these tests need HOLDFAST_BINARY to name holdfast.exe: run `make test-windows`");

/** For `compile`. */
export const windowsCompilers = ["4.14", "5.3"].map((version) => new Compiler(version, "windows-ocaml"));

const forLinker = (...flags) => flags.flatMap((flag) => ["-ccopt", flag]);

// gcc looks for lld only in its own folders.
const lldFolder = temporaryDirectory();
symlinkSync(runTool("sh", ["-c", "command -v ld.lld"]).trim(), join(lldFolder, "ld.lld"));

/** Flags for `compile`. In the first way only the frame tables name OCaml's code. The second is like MSVC and FlexDLL. */
export const WITHOUT_SYMBOLS = {
  stripped: forLinker("-s"),
  "from lld, with its modules exported": forLinker("-s", "-export-modules", `-B${lldFolder}`, "-fuse-ld=lld"),
};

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
export function compileProbe(name, directory = temporaryDirectory(), flags = []) {
  const output = join(directory, `${name}.exe`);
  const source = join(root, "tests/windows/programs", `${name}.c`);
  runTool("x86_64-w64-mingw32-gcc", ["-municode", "-Wall", "-Wextra", "-Werror", source, ...flags, "-o", output]);
  return output;
}

/** Puts the compiler's holdfast-types.exe in a folder, and gives that. On Linux dune leaves out its extension. */
export function installReader(compiler, folder = temporaryDirectory()) {
  mkdirSync(folder, { recursive: true });
  copyFileSync(join(compiler.libraries, "../bin/holdfast-types"), join(folder, "holdfast-types.exe"));
  return folder;
}

/** As `holdfast`, with the Linux build. */
export function linuxHoldfast(args, options = {}) {
  const settings = { encoding: "utf8", maxBuffer: 1 << 30, ...options };
  const result = spawnSync(join(root, "build/linux/holdfast"), args, settings);
  assert.ifError(result.error);
  return result;
}

/** Asserts that both builds exit alike and print the same bytes, and gives the result. */
export function assertSameAnswer(args, options) {
  const [onWindows, onLinux] = [holdfast, linuxHoldfast].map((command) => {
    const { status, stdout, stderr } = command(args, options);
    return { args, status, stderr, stdout };
  });
  assert.deepEqual(onWindows, onLinux);
  return onLinux;
}

let consoleProbe;

/** Runs a command line on a console: { mode, status, screen }. Presses Ctrl-C once the file `ctrlCWhen` exists. */
export function inConsole(commandLine, { cwd = temporaryDirectory(), ctrlCWhen = "-" } = {}) {
  consoleProbe ??= compileProbe("in_console");
  const report = join(temporaryDirectory(), "report");
  const result = wine(consoleProbe, [report, ctrlCWhen, commandLine], { cwd });
  assert.equal(result.status, 0);
  const [head, ...lines] = readFileSync(report, "utf16le").split("\n");
  const [mode, status] = head.split(" ").map(Number);
  return { mode, status, screen: lines.join("") };
}

export const holdfastInConsole = (rest, options) => inConsole(`"${windowsPath(binary)}" ${rest}`, options);

/** Waits until the condition holds, and fails if it has not in two minutes. */
export async function until(condition) {
  const deadline = Date.now() + 120_000;
  while (!condition()) {
    assert.ok(Date.now() < deadline, `timed out waiting for ${condition}`);
    await setTimeout(50);
  }
}

/** Records a command with holdfast.exe, expecting this exit status: { file, stdout, stderr }. */
export function recordOnWindows(command, flags = [], status = 0, env = {}) {
  const cwd = temporaryDirectory();
  const result = holdfast(["run", "-o", "windows.holdfast", ...flags, "--", ...command], { cwd, env });
  assert.equal(result.status, status, result.stderr);
  return { file: join(cwd, "windows.holdfast"), stdout: result.stdout, stderr: result.stderr };
}
