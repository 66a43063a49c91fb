// A memtrace trace with names of a test's choosing. The format has no checksums, so its bytes can be replaced.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fixture } from "./command.mjs";
import { temporaryDirectory } from "./files.mjs";

/** The path of a copy of rate1-5.3.ctf in which each key of `names` is its value, which must be as long. */
export function renamedTrace(names) {
  const bytes = readFileSync(fixture("memtrace", "rate1-5.3.ctf"));
  for (const [name, replacement] of Object.entries(names)) {
    assert.equal(Buffer.byteLength(replacement), name.length, replacement);
    const offset = bytes.indexOf(`${name}\0`);
    assert.ok(offset >= 0, name);
    bytes.write(replacement, offset);
  }
  const path = join(temporaryDirectory(), "renamed.ctf");
  writeFileSync(path, bytes);
  return path;
}
