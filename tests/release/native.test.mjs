// A release that knows nothing of C's memory reads a recording that has it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { holdfastJson } from "../support/command.mjs";
import { compileNative, nativeBytes, recordNative } from "../support/native.mjs";
import { compilerFor, runTool } from "../support/ocaml.mjs";
import { releases } from "./releases.mjs";

for (const release of releases) {
  test(`${release.commit} reads the rest of a recording that has C's memory`, () => {
    const { recording } = recordNative([compileNative(compilerFor("4.13"), ["leak_stubs.c", "leak.ml"])]);
    assert.ok(nativeBytes(recording) > 0);
    const ask = (command) => JSON.parse(runTool(release.binary, [command, recording, "--json"]));
    assert.deepEqual(ask("info").warnings, []);
    assert.equal(ask("info").processes.length, 1);
    for (const command of ["top", "heap"])
      assert.equal(ask(command).total_bytes, holdfastJson([command, recording]).total_bytes);
  });
}
