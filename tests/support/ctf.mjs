// A timeline's events as babeltrace2 reads them from our CTF export.
import { join } from "node:path";
import { holdfastText } from "./command.mjs";
import { runTool, temporaryDirectory } from "./ocaml.mjs";

export function exportCtf(input, ...flags) {
  const directory = join(temporaryDirectory(), "trace");
  holdfastText(["export", input, "--to", "ctf", "-o", directory, ...flags]);
  return directory;
}

/** Each event of the merged traces as { seconds, kind, ...fields }, without what it implies. */
export function ctfEvents(...directories) {
  const lines = runTool("babeltrace2", ["--clock-seconds", "--no-delta", ...directories])
    .trimEnd()
    .split("\n");
  return lines.map((line) => {
    const [, seconds, kind, rest] = line.match(/^\[([\d.]+)\] (\w+): (.*?)also_count/);
    const fields = [...rest.matchAll(/(\w+) = (?:\( )?(?:"((?:[^"\\]|\\.)*)"|([^ ,]+))/g)];
    return {
      seconds: Number(seconds),
      kind,
      ...Object.fromEntries(fields.map(([, key, text, number]) => [key, text ?? Number(number)])),
    };
  });
}
