// holdfast.exe answers exactly as the Linux command does, on every recording.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { corpus, fixture } from "../support/command.mjs";
import { assertSameAnswer } from "../support/windows.mjs";

const QUERIES = [
  ["top", "--limit", "all", "--inclusive", "--json"],
  ["top", "--at", "peak", "--by", "line", "--json"],
  ["top", "--at", "end", "--by", "file", "--hide", "^Stdlib"],
  ["tree", "--json"],
  ["tree", "--callers", "--at", "peak"],
];

function filesUnder(directory) {
  return readdirSync(directory, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? filesUnder(join(directory, entry.name)) : [join(directory, entry.name)],
  );
}

// Files that neither command can read are compared too: both must refuse them in the same words.
const isRecording = (path) => !/\.(json|md|txt|hs|ml|stats)$|LICENSE/.test(path);

for (const path of [fixture(), ...(corpus ? [corpus] : [])].flatMap(filesUnder).filter(isRecording)) {
  test(`same answers for ${path}`, () => {
    const { status } = assertSameAnswer(["info", path, "--json"]);
    assert.ok(status === 0 || !/memtrace\/[^/]+\.ctf/.test(path), "a memtrace trace must be readable");
    if (status === 0) {
      for (const [command, ...options] of QUERIES) {
        assertSameAnswer([command, path, ...options]);
      }
    }
  });
}
