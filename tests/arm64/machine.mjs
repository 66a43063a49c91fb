// Shell scripts for the emulated machine. These tests run inside scripts/with-arm64.
import assert from "node:assert/strict";
import { arm64Binary } from "../support/command.mjs";
import { isEmulating } from "../support/files.mjs";
import { compilers, runProgram, temporaryDirectory } from "../support/ocaml.mjs";

assert.ok(isEmulating, "run this test in scripts/with-arm64");

export const [compiler] = compilers;

// `start` runs a command with its output in the file `output`, and `finish` gives it a byte and waits for its end.
const prelude = `
  set -e
  holdfast() { "$HOLDFAST_BINARY" "$@"; }
  wait_for() {
    for try in $(seq 1200); do eval "$1" && return; sleep 0.1; done
    echo "gave up waiting for $1" >&2; exit 1
  }
  start() {
    mkfifo /tmp/input.$$; : >output
    "$@" <>/tmp/input.$$ >>output & started=$!
    trap 'kill -9 $started' EXIT
  }
  finish() { printf x >/tmp/input.$$; wait $started; trap - EXIT; }
`;

/** Runs a script, which must succeed, in a new directory. Gives that and the script's output. */
export function inMachine(script, ...args) {
  const cwd = temporaryDirectory();
  const env = { ...process.env, HOLDFAST_BINARY: arm64Binary, HOLDFAST_NAMES: "installed" };
  return { cwd, stdout: runProgram("sh", ["-c", prelude + script, "sh", ...args], { cwd, env }) };
}
