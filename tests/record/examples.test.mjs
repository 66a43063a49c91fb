// Each leak in examples/ is named on the first screen, by a plain `holdfast run` of an unmodified program.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { holdfast, holdfastJson } from "../support/command.mjs";
import { examples } from "../support/examples.mjs";
import { assertFits, assertNextAnswersAbout } from "../support/first_screen.mjs";
import { compile, compilers, root, temporaryDirectory } from "../support/ocaml.mjs";

function record(program, ...flags) {
  const file = join(temporaryDirectory(), "example.holdfast");
  const result = holdfast(["run", "-o", file, ...flags, "--", program]);
  assert.equal(result.status, 0, result.stderr);
  return { file, summary: result.stderr };
}

for (const compiler of compilers) {
  for (const example of examples) {
    test(`the ${example.name} example's leak is named on ${compiler.version}`, () => {
      const { file, summary } = record(compile(compiler, example));
      const heap = holdfastJson(["heap", file]);
      const rows = (example.outside ? heap.outside : heap.rows).filter((row) => !row.rest);

      // The peak may fall inside a call that is using the leak, and so shares it.
      const holder = rows[0].roots[0];
      assert.equal(holder.kind, example.kind, summary);
      assert.match(holder.name, example.root);
      const held = rows.filter((row) => row.roots[0].name === holder.name);
      assert.ok(held.reduce((percent, row) => percent + row.percent, 0) > 80, summary);

      const { owners, outside } = holdfastJson(["explain", file]);
      const [owner] = example.outside ? outside : owners;
      assert.deepEqual([owner.roots[0].name, owner.kind], [holder.name, example.kind], summary);
      const lines = summary.trimEnd().split("\n");
      const firstRow = lines[lines.findIndex((line) => line.startsWith("  OWNER")) + 1];
      assert.ok(lines.length <= 24, summary);
      assert.ok(firstRow.startsWith(`  ${holder.name}`) && summary.includes(example.site ?? ""), summary);
      assertFits(summary);

      const why = assertNextAnswersAbout(owner, summary);
      assert.equal(why.paths[0].root.name, holder.name);
    });
  }
}

const leak = readFileSync(join(root, "examples/leak.ml"), "utf8").replace("100_000", "2_000");
const recordAtExit = (compiler, source) =>
  record(compile(compiler, { sources: { "leak.ml": source } }), "--rate", "1", "--snapshot", "exit").file;

test("a comment changes no row of a diff, and a fix shows in the leak's", () => {
  const compiler = compilers.at(-1);
  const original = recordAtExit(compiler, leak);
  const commented = recordAtExit(compiler, `(* A comment\n   of two lines. *)\n${leak}`);
  for (const by of ["root", "site", "type"]) {
    const diff = holdfastJson(["diff", original, commented, "--by", by]);
    assert.deepEqual(
      diff.rows.filter((row) => row.name.includes("Leak") || Math.abs(row.delta_bytes) > 100),
      [],
    );
  }

  const fixed = recordAtExit(compiler, leak.replace("if id mod 10 = 0 then logout id", "logout id"));
  const row = holdfastJson(["diff", original, fixed, "--by", "site"]).rows.at(-1);
  assert.equal(row.name, "Bytes.make < Leak.login");
  assert.equal(row.delta_blocks, -1800);
  assert.equal(row.delta_bytes, -1800 * 416);
});
