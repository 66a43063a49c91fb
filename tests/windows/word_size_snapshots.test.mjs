// Snapshots of bytecode in 32 bits. Either command can read them.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { assertHolders, assertTotals, BINDINGS, bindingSources, heap, sourceOf } from "../record/bytecode/support.mjs";
import { compilerFor, runTool, temporaryDirectory } from "../support/ocaml.mjs";
import { compileFor32Bits } from "../support/word_size.mjs";

for (const compiler of ["4.14", "5.3"].map(compilerFor)) {
  test(`snapshots of ${compiler.version} are exact, and name their roots and sites`, () => {
    const sources = {
      ...bindingSources('if Sys.argv.(1) = "bindings" then (Holdfast.snapshot "here"; exit 0) else 0'),
      "totals.ml": sourceOf("tests/record/bytecode/totals.ml"),
    };
    const program = compileFor32Bits(compiler, sources);
    const record = (argument, rate) => {
      const file = join(temporaryDirectory(), "small.holdfast");
      const env = { HOLDFAST: file, HOLDFAST_RATE: rate, HOLDFAST_SNAPSHOT: "none" };
      return { file, stdout: runTool(program, [argument], { env }) };
    };
    const { file } = record("bindings", "1");
    const { rows, warnings } = heap(file);
    assert.deepEqual(warnings, []);
    assertHolders(rows, { ...BINDINGS, 36: "stack Main" }, 4);
    const sites = heap(file, "--by", "site", "--under", "Store.hidden").rows;
    assert.deepEqual(
      sites.map((row) => [row.name, row.bytes]),
      [["Store.plant  store.ml:2", 12_001 * 4]],
    );

    const totals = record("totals", "0");
    assertTotals(compiler, totals.file, JSON.parse(totals.stdout), 4);
  });
}
