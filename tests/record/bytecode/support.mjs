import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { holdfastJson } from "../../support/command.mjs";
import { placeSources, root, temporaryDirectory } from "../../support/ocaml.mjs";

export const sourceOf = (path) => readFileSync(join(root, path), "utf8");

/** As `compile`, but the flags alone say how the bytecode is linked. Without any, it starts with #!. */
export function link(compiler, sources, flags, env = compiler.env) {
  const cwd = temporaryDirectory();
  const files = placeSources(sources, cwd);
  compiler.run("ocamlfind", ["ocamlc", ...flags, ...files, "-o", "program.byte"], { cwd, env });
  return join(cwd, "program.byte");
}

export const heap = (file, ...flags) => holdfastJson(["heap", file, "--limit", "all", ...flags]);

/** The one row that holds an array of so many thousand words, and at most a few small blocks. */
export function holderOf(rows, thousands, wordBytes = 8) {
  const [least, most] = [thousands * 1000 * wordBytes, (thousands * 1000 + 100) * wordBytes];
  const holders = rows.filter((row) => row.bytes > least && row.bytes < most);
  assert.equal(holders.length, 1, `the array of ${thousands} thousand: ${holders.map((row) => row.name)}`);
  return holders[0];
}

/** `expected` has "KIND NAME" by the array's size. */
export function assertHolders(rows, expected, wordBytes = 8) {
  const described = (thousands) => {
    const { kind, name } = holderOf(rows, thousands, wordBytes);
    return [thousands, `${kind} ${name}`];
  };
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map(described)), expected);
}

export const bindingSources = (probe) => ({
  "probe.ml": `let snapshot () : int = ${probe}`,
  ...Object.fromEntries(
    ["store.mli", "store.ml", "main.ml"].map((name) => [name, sourceOf(`tests/record/bytecode/${name}`)]),
  ),
});

export const BINDINGS = {
  11: "global Store.shown",
  12: "global Store.hidden",
  13: "global Store.Narrowed.table",
  14: "global Store.Inner.table",
  21: "global Main.first",
  22: "global Main.again (shadowed)",
  23: "global Main.again",
  24: "global Main.left",
  25: "global Main.right",
  26: "global Main.one",
  27: "global Main.other",
  28: "global Main.Cache.table",
  29: "global Main.Cache.Deep.table",
  31: "global Main.entry",
  32: "global Main.partial",
  33: "global Main.closure",
};

/** For the snapshot "collected" of totals.ml. OCaml 5 counts the two words that link each large block to the next. */
export function assertTotals(compiler, file, { liveWords, liveBlocks }, wordBytes = 8) {
  const sql = `select count(*) from blocks where bytes > ${128 * wordBytes}`;
  const [[large]] = holdfastJson(["query", file, sql, "--at", "collected"]).rows;
  const collected = heap(file, "--at", "collected");
  const words = liveWords - (compiler.hasDomains ? 2 * large : 0);
  assert.deepEqual([collected.total_blocks, collected.total_bytes], [liveBlocks, words * wordBytes]);
}
