// A function has one spelling in all text, which every command takes back.
import assert from "node:assert/strict";
import { test } from "node:test";
import { holdfastJson, holdfastText } from "../support/command.mjs";

const input = `camlDune__exe__Main__entry;camlDune__exe__Main__fun_7;camlStdlib__List__map_12 30
camlDune__exe__Main__entry;camlDune__exe__Main__load_9 10
`;
const ask = (command, ...flags) => holdfastJson([command, "-", "--cpu", ...flags], { input });

test("text has the source's spelling, and JSON the compiler's", () => {
  for (const flags of [["top"], ["top", "--by", "module"], ["tree"], ["tree", "--callers"]]) {
    const text = holdfastText([...flags, "-", "--cpu"], { input });
    assert.match(text, / List\b/);
    assert.match(text, / Main\b/);
    assert.doesNotMatch(text, /__/);
  }
  assert.equal(ask("top").rows[0].name, "Stdlib__List.map");
});

test("a pattern matches either spelling", () => {
  for (const pattern of ["Main.(fun)", "Dune__exe__Main.(fun)", "^List\\.map$", "^Stdlib__List", "^Stdlib.List.map"]) {
    assert.equal(ask("top", "--focus", pattern).total_samples, 30, pattern);
  }
});

test("a tree starts at a name of either spelling", () => {
  for (const name of ["Main.load", "Dune__exe__Main.load"]) {
    assert.equal(ask("tree", "--root", name).nodes[0].samples, 10);
    assert.equal(ask("tree", "--path", "Main.entry", "--path", name).nodes[0].samples, 10);
  }
});
