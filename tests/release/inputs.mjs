// The files that both builds read. Each has a short name in one folder, so that answers don't depend on the clone.
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { corpus, fixture } from "../support/command.mjs";
import { temporaryDirectory } from "../support/files.mjs";
import { digest } from "./releases.mjs";

const PROFILE = /\.(holdfast|ctf|hp|eventlog|events|fxt|prof|folded|perf)(\.gz|\.zst)?$/;
const LARGE_BYTES = 500_000;

const STACKS = "main;caf\u00e9 3\r\nmain;serve 2\r\n";

/** These are not among `all`. */
export const ENCODED = {
  "utf-8.txt": Buffer.from(`\ufeff${STACKS}`),
  "utf-16.txt": Buffer.from(`\ufeff${STACKS}`, "utf16le"),
  "utf-16-unmarked.txt": Buffer.from(STACKS, "utf16le"),
  "latin-1.txt": Buffer.from(STACKS, "latin1"),
};

function profilesUnder(folder, prefix) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const [path, name] = [join(folder, entry.name), `${prefix}/${entry.name}`];
    if (entry.isDirectory()) return entry.name === "programs" ? [] : profilesUnder(path, name);
    return PROFILE.test(entry.name) ? [{ name, path }] : [];
  });
}

/**
 * Gives { folder, all, digestOf }. An input has a `name` under fixtures/, recorded/ or corpus/, the release's `info` on
 * it, and says whether it is `large`. `digestOf(words)` stands for the contents of the inputs among some arguments.
 */
export async function inputsOf(release) {
  const folder = temporaryDirectory();
  const found = [
    ...profilesUnder(release.recordings, "recorded"),
    ...profilesUnder(fixture(), "fixtures"),
    ...(corpus ? profilesUnder(corpus, "corpus") : []),
  ];
  symlinkSync(join(release.recordings, "programs"), join(folder, "sources"));

  const digests = new Map();
  for (const [name, bytes] of Object.entries(ENCODED)) {
    writeFileSync(join(folder, name), bytes);
    digests.set(name, digest(bytes));
  }
  const all = [];
  for (const { name, path } of found) {
    const contents = digest(readFileSync(path));
    const isCopy = [...digests.values()].includes(contents);
    digests.set(name, contents);
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    symlinkSync(path, join(folder, name));
    const ask = () => spawnSync(release.binary, ["info", name, "--json"], { cwd: folder, encoding: "utf8" }).stdout;
    const info = JSON.parse((await release.remembered(["info", name, contents], ask)) || "{}");
    if (!isCopy) all.push({ name, info, large: statSync(path).size > LARGE_BYTES });
  }
  return { folder, all, digestOf: (words) => words.map((word) => digests.get(word) ?? "").join("") };
}
