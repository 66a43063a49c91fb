import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertRefused, fixture, holdfastJson, holdfastText } from "../support/command.mjs";
import { temporaryDirectory } from "../support/files.mjs";

const profile = join(temporaryDirectory(), "stacks.folded");
writeFileSync(
  profile,
  [
    "main;parse;lex 30",
    "main;parse;parse;parse;lex 10",
    "main;parse 5",
    "main;emit;lex 15",
    "main;emit;write 40",
    "",
  ].join("\n"),
);

const outline = (...flags) =>
  holdfastJson(["tree", profile, "--cpu", ...flags]).nodes.map(
    (node) => `${" ".repeat(node.depth)}${node.name} ${node.samples}/${node.self_samples}/${node.rest_samples}`,
  );

test("a function that calls itself is one node, unless its levels are asked for", () => {
  assert.deepEqual(outline(), [
    "<all> 100/0/0",
    " main 100/0/0",
    "  emit 55/0/0",
    "   write 40/40/0",
    "   lex 15/15/0",
    "  parse 45/5/0",
    "   lex 40/40/0",
  ]);
  assert.deepEqual(outline("--root", "parse", "--keep-recursion"), [
    "parse 45/5/0",
    " lex 30/30/0",
    " parse 10/0/0",
    "  parse 10/0/0",
    "   lex 10/10/0",
  ]);
});

test("--callers turns the tree over, for all functions or for one", () => {
  assert.deepEqual(outline("--callers", "--depth", "1"), [
    "<all> 100/0/0",
    " lex 55/0/55",
    " write 40/0/40",
    " parse 5/0/5",
  ]);
  assert.deepEqual(outline("--callers", "--root", "lex"), [
    "lex 55/0/0",
    " parse 40/0/0",
    "  main 40/40/0",
    " emit 15/0/0",
    "  main 15/15/0",
  ]);
});

test("what a limit leaves out is in the rest", () => {
  assert.deepEqual(outline("--limit", "2"), ["<all> 100/0/0", " main 100/0/45", "  emit 55/0/55"]);
  assert.deepEqual(outline("--path", "main", "--path", "emit", "--min-percent", "30"), [
    "emit 55/0/15",
    " write 40/40/0",
  ]);
});

test("the text indents only at a fork", () => {
  const lines = holdfastText(["tree", profile, "--cpu", "--min-percent", "20"]).split("\n");
  const column = lines[2].indexOf("EACH");
  assert.deepEqual(
    lines.slice(3, -1).map((line) => line.slice(column)),
    ["<all>", "main", "├─ emit", "│  ├─ write", "│  └─ (others)", "└─ parse", "   lex"],
  );
});

test("a root that the file lacks is refused with the nearest name", () => {
  assertRefused(["tree", profile, "--cpu", "--root", "prase"], 1, /no function "prase".*did you mean "parse"/);
  assertRefused(["tree", profile], 1, /no allocation samples; add --cpu/);
  assert.match(holdfastText(["tree", profile, "--cpu", "--path", "lex"]), /None of them is under lex/);
});

test("stacks 60,000 frames deep add up in both directions", () => {
  const deep = fixture("memtrace", "deep-recursion-4.14.ctf");
  for (const flags of [[], ["--callers"], ["--keep-recursion"]]) {
    const { nodes, total_samples } = holdfastJson(["tree", deep, "--limit", "all", ...flags]);
    const unexplained = nodes.map((node) => node.samples - node.self_samples);
    for (const node of nodes.slice(1)) unexplained[node.parent] -= node.samples;
    assert.equal(nodes[0].samples, total_samples);
    assert.ok(unexplained.every((samples) => samples === 0));
  }
});
