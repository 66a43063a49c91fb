// Today's commands and exports against each release's. One part runs alone with --test-name-pattern=heap.
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { binary } from "../support/command.mjs";
import { answerOf } from "./answers.mjs";
import { parts } from "./cases.mjs";
import { Comparison, isWanted } from "./compare.mjs";
import { inputsOf } from "./inputs.mjs";
import { digest, releases } from "./releases.mjs";

const method = digest(readFileSync(new URL("answers.mjs", import.meta.url)));

for (const release of releases) {
  const inputs = await inputsOf(release);
  for (const [part, linesFor] of Object.entries(parts)) {
    test(`${part}: as in ${release.commit}`, async (context) => {
      const comparison = new Comparison(release, part);
      for (const line of new Set(linesFor(inputs.all).filter(isWanted))) {
        const args = line.split(/ +/);
        const key = [method, args, inputs.digestOf(args)];
        const old = await release.remembered(key, () => answerOf(release.binary, args, inputs.folder));
        comparison.add(line, old, answerOf(binary, args, inputs.folder));
      }
      comparison.finish(context);
    });
  }
}
