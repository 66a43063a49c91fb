// Reads the text of `holdfast explain` as its user would.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { holdfastJson } from "./command.mjs";

/** With its sentences on one line. */
export const unwrapped = (screen) => screen.replace(/\n(?=\S)/g, " ");

export function assertFits(screen) {
  const [body] = screen.split(/^Next: /m);
  for (const line of body.split("\n")) assert.ok([...line].length <= 100 || line.startsWith("holdfast:"), line);
  assert.doesNotMatch(screen, /…|Dune__exe__|Stdlib__/);
}

/** The arguments of each command under `Next:`, as a shell splits them. */
export function nextCommands(screen) {
  const commands = screen.split(/^Next: /m)[1].split(/ {2}· {2}|\n */);
  const split = (command) => execFileSync("sh", ["-c", `printf '%s\\0' ${command}`], { encoding: "utf8" }).split("\0");
  return commands.filter((command) => command.startsWith("holdfast ")).map((command) => split(command).slice(1, -1));
}

/** Runs the first two of those, and gives the first's answer. */
export function assertNextAnswersAbout(row, screen, options) {
  const why = holdfastJson(nextCommands(screen)[0], options);
  assert.deepEqual([why.total_bytes, why.total_outside_bytes], [row.bytes, row.outside_bytes], screen);
  assert.equal(holdfastJson(nextCommands(screen)[1], options).name, why.pattern);
  return why;
}
