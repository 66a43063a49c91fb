// Exports, and the figures of holdfast's own reports that they must have.
import assert from "node:assert/strict";
import { join } from "node:path";
import { fixture, holdfastJson, holdfastText } from "./command.mjs";
import { temporaryDirectory } from "./files.mjs";

export const TRACE = fixture("memtrace", "rate1-5.3.ctf");
export const COMPILER = fixture("memtrace", "ocamlopt-5.3-column-overflow.ctf.zst");
export const SHOP = fixture("heap", "shop.holdfast");
export const WITH_CPU = fixture("recording", "version-1.holdfast");
export const CENSUS = fixture("ghc", "leak-hc.hp");

/** The path of a new export of one input or of several. Some tools go by its extension. */
export function exported(inputs, format, flags = [], extension = format) {
  const path = join(temporaryDirectory(), `export.${extension}`);
  holdfastText(["export", ...[inputs].flat(), "--to", format, "-o", path, ...flags]);
  return path;
}

/** Sums [name, value] pairs by name, and leaves out the sums that are 0. */
export function sumsByName(pairs) {
  const sums = new Map();
  for (const [name, value] of pairs) sums.set(name, (sums.get(name) ?? 0) + value);
  return Object.fromEntries([...sums].filter(([, sum]) => sum !== 0));
}

/** One key of each row of `top`, which must have some. */
export function topBy(key, inputs, flags = []) {
  const { rows } = holdfastJson(["top", ...[inputs].flat(), "--limit", "all", ...flags]);
  assert.ok(rows.length > 0, `top ${flags.join(" ")} counts nothing`);
  return sumsByName(rows.map((row) => [row.name, row[key]]));
}

/** One key of each row of `heap`, under the name that the exports give its holder. */
export function heapBy(key, input, flags = [], keeps = () => true) {
  const { rows } = holdfastJson(["heap", input, "--limit", "all", ...flags]);
  const label = (row) => `${row.name} (${[row.kind, row.detail].filter(Boolean).join(", ")})`;
  return sumsByName(rows.filter(keeps).map((row) => [label(row), row[key]]));
}
