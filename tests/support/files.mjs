// Where the repository is, and directories that vanish when the process ends.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const root = resolve(fileURLToPath(new URL("../..", import.meta.url)));

// No test or benchmark leaves an index in the user's cache. Those that want one give the command a cache of their own.
process.env.HOLDFAST_INDEX = "off";

let scratch;

/** A new, empty directory. With HOLDFAST_KEEP=1 it outlives the process. */
export function temporaryDirectory() {
  if (!scratch) {
    scratch = realpathSync(mkdtempSync(join(tmpdir(), "holdfast-")));
    if (!process.env.HOLDFAST_KEEP) {
      process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
    }
  }
  return mkdtempSync(join(scratch, "t"));
}

export const isEmulating = Boolean(process.env.HOLDFAST_MACHINE);

/** The command and arguments that run a compiled program: in scripts/with-arm64, inside the emulated machine. */
export const onTarget = (program, args = []) =>
  isEmulating ? [join(root, "scripts/arm64/run"), [program, ...args]] : [program, args];
