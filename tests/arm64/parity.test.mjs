// The leak examples have the same owners and sites as on this processor, and each command reads the other's recordings.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { arm64Binary, binary, holdfastJson, holdfastText } from "../support/command.mjs";
import { examples } from "../support/examples.mjs";
import { compile, compilerFor, runProgram, runTool, temporaryDirectory } from "../support/ocaml.mjs";
import { compiler } from "./machine.mjs";

function record(run, command, theCompiler, example) {
  const file = join(temporaryDirectory(), "example.holdfast");
  run(command, ["run", "-q", "-o", file, "--", compile(theCompiler, example)], { env: theCompiler.envWithTypeReader });
  return file;
}

const here = (example) => record(runTool, binary, compilerFor(compiler.version), example);
const there = (example) => record(runProgram, arm64Binary, compiler, example);

function leak(file, example) {
  const { owners, outside } = holdfastJson(["explain", file]);
  const [{ name, roots, kind, location }] = example.outside ? outside : owners;
  const sites = holdfastJson(["heap", file, "--by", "site", "--under", name]).rows;
  return { name: roots[0].name, kind, location, site: example.site && sites[0].name };
}

for (const example of examples) {
  test(`the ${example.name} example has the same owner and site`, () => {
    const found = leak(there(example), example);
    assert.deepEqual(found, leak(here(example), example));
    assert.equal(found.kind, example.kind);
    assert.ok(!example.site || found.site.includes(example.site), found.site);
  });
}

test("bytecode has the same owners and sites", () => {
  for (const example of examples.filter(({ name }) => name === "leak" || name === "blocked_thread")) {
    const bytecode = { ...example, bytecode: true };
    assert.deepEqual(leak(there(bytecode), example), leak(here(example), example));
  }
});

test("both commands print the same reports of either's recording", () => {
  const example = examples.find(({ name }) => name === "finaliser");
  for (const file of [here(example), there(example)]) {
    for (const report of [["explain"], ["top"], ["tree"], ["info"], ["heap", "--by", "type"], ["waste", "--json"]]) {
      assert.equal(runProgram(arm64Binary, [...report, file]), holdfastText([...report, file]));
    }
  }
});
