// A release that knows nothing of contents reads a recording that has them.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { holdfastText } from "../support/command.mjs";
import { CONTENTS, chunksOf } from "../support/contents.mjs";
import { compile, compilerFor, runTool, temporaryDirectory } from "../support/ocaml.mjs";
import { releases } from "./releases.mjs";

for (const release of releases) {
  test(`${release.commit} answers alike with contents and without`, () => {
    const sources = { "main.ml": "let kept = List.init 50_000 (fun index -> (index, string_of_int index))" };
    const [file, copy] = [0, 1].map(() => join(temporaryDirectory(), "out.holdfast"));
    holdfastText(["run", "--contents", "-o", file, "--", compile(compilerFor("4.13"), { sources })]);
    holdfastText(["export", file, "--to", "holdfast", "-o", copy]);
    assert.ok(chunksOf(file).filter(({ type }) => type === CONTENTS).length > 1);

    const ask = (path, command) =>
      JSON.parse(runTool(release.binary, [command, "out.holdfast", "--json"], { cwd: join(path, "..") }));
    for (const command of ["info", "top", "heap"]) assert.deepEqual(ask(file, command), ask(copy, command));
    assert.deepEqual(ask(file, "heap").warnings, []);
    assert.ok(ask(file, "heap").total_blocks >= 150_000);
  });
}
