// Queries, and what their sums must be.
import assert from "node:assert/strict";
import { holdfastJson } from "./command.mjs";

export const rowsOf = (file, sql, ...flags) => holdfastJson(["query", file, sql, ...flags]).rows;

/** Asserts that the blocks by type and by owner, and the samples by site, are the rows of `holdfast heap`. */
export function assertTotalsAreHeaps(file, ...flags) {
  const tableBy = (key) => holdfastJson(["heap", file, "--by", key, "--limit", "all", ...flags]);
  for (const key of ["type", "owner"]) {
    const { rows, total_bytes, total_blocks } = tableBy(key);
    const sums = rowsOf(file, `SELECT ${key}, sum(bytes), count(*) FROM blocks GROUP BY ${key}`, ...flags);
    const expected = rows.filter(({ blocks }) => blocks > 0).map(({ name, bytes, blocks }) => [name, bytes, blocks]);
    assert.deepEqual(sums.sort(), expected.sort());
    assert.deepEqual(rowsOf(file, "SELECT sum(bytes), count(*) FROM blocks", ...flags), [[total_bytes, total_blocks]]);
  }

  const estimates = new Map(rowsOf(file, "SELECT site, sum(estimated_bytes) FROM samples GROUP BY site", ...flags));
  const sites = tableBy("site").rows.filter(({ samples }) => samples > 0);
  assert.ok(sites.length > 0);
  for (const { name, bytes } of sites) assert.ok(Math.abs(estimates.get(name) - bytes) <= 1, name);
}
