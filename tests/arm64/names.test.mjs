// On arm64 ocamlopt writes the names of functions and files in pieces of 80 bytes.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { holdfastJson } from "../support/command.mjs";
import { compile } from "../support/ocaml.mjs";
import { largeRoots } from "../support/outside.mjs";
import { compiler, inMachine } from "./machine.mjs";

test("names of any length are whole, in sites and in globals", () => {
  const lengths = [79, 80, 81, 160, 200];
  const named = (letter, length) => letter.repeat(length - "Long.".length);
  const fileOf = (length) => `${"d".repeat(length - ".ml".length)}.ml`;
  const definitions = lengths.map(
    (length) => `# 1 "${fileOf(length)}"
      let[@inline never] ${named("f", length)} size = Sys.opaque_identity (Array.make size 0)
      let ${named("g", length)} = ${named("f", length)} ${length}_000`,
  );
  const program = compile(compiler, { sources: { "long.ml": `${definitions.join("\n")}\n` } });
  const script = `holdfast run -q --names off --snapshot exit -o /tmp/long.$$ -- "$1"; mv /tmp/long.$$ long.holdfast`;
  const file = join(inMachine(script, program).cwd, "long.holdfast");

  const largestFirst = [...lengths].reverse();
  assert.deepEqual(
    largeRoots(file),
    largestFirst.map((length) => `${length} global Long.${named("g", length)} ${fileOf(length)}:2`),
  );
  const sites = (by) => holdfastJson(["top", file, "--by", by, "--limit", "all"]).rows.map(({ name }) => name);
  for (const length of lengths) {
    assert.ok(sites("function").includes(`Long.${named("f", length)}`), `the function of ${length}`);
    assert.ok(sites("file").includes(fileOf(length)), `the file of ${length}`);
  }
});
