// CSV exports in DuckDB, and in the spreadsheet Gnumeric.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { fixture, holdfastJson } from "../support/command.mjs";
import { CENSUS, exported, heapBy, SHOP, sumsByName, TRACE, topBy, WITH_CPU } from "../support/exports.mjs";
import { runTool } from "../support/ocaml.mjs";
import { renamedTrace } from "../support/renamed_trace.mjs";
import { duckdb } from "./consumers.mjs";

function sumsOf(path, name, value, condition = "true") {
  const rows = duckdb(
    `select ${name} as name, sum(${value})::bigint as sum from '${path}' where ${condition} group by 1`,
  );
  return sumsByName(rows.map((row) => [row.name, row.sum]));
}

test("SQL over the blocks gives the figures of memtrace's reader, and of top", () => {
  const expected = JSON.parse(readFileSync(fixture("memtrace", "rate1-5.3.expected.json")));
  const path = exported(TRACE, "csv", ["--stacks"]);
  assert.deepEqual(
    duckdb(`select count(*) as blocks, count(promoted_us) as promoted, count(collected_us) as collected,
                   sum(block_bytes / 8 - 1)::bigint as words from '${path}'`),
    [
      {
        blocks: expected.alloc_events,
        promoted: expected.promote_events,
        collected: expected.collect_events,
        words: expected.total_length_words,
      },
    ],
  );
  assert.deepEqual(sumsOf(path, "function", "samples"), expected.self_all);
  assert.deepEqual(
    sumsOf(path, "function", "bytes", "time_us <= 5000 and coalesce(collected_us > 5000, true)"),
    topBy("bytes", TRACE, ["--at", "5ms"]),
  );
  assert.deepEqual(
    sumsOf(path, "coalesce(user_function, '<none>')", "bytes", "heap = 'minor' and stack like '%Format.%'"),
    topBy("bytes", TRACE, ["--hide", "^(Stdlib|Camlinternal)", "--heap", "minor", "--focus", "Format\\."]),
  );
});

test("many inputs share one table", () => {
  const bytes = (input) => holdfastJson(["top", input, "--at", "end"]).total_bytes;
  assert.deepEqual(sumsOf(exported([SHOP, WITH_CPU], "csv", ["--at", "end"]), "input", "bytes"), {
    [SHOP]: bytes(SHOP),
    [WITH_CPU]: bytes(WITH_CPU),
  });
});

test("CPU samples, censuses and retained paths have tables of their own", () => {
  assert.deepEqual(
    sumsOf(exported(WITH_CPU, "csv", ["--cpu"]), "function", "cpu_ns / 1e6", "thread_name = 'main'"),
    topBy("samples", WITH_CPU, ["--cpu", "--thread", "main"]),
  );
  const censuses = sumsOf(exported(CENSUS, "csv", ["--live", ".."]), "time_us", "bytes");
  assert.ok(Object.keys(censuses).length > 1);
  assert.equal(Math.max(...Object.values(censuses)), holdfastJson(["info", CENSUS]).census.peak_bytes);

  const paths = exported(SHOP, "csv", ["--retained"]);
  for (const key of ["blocks", "bytes", "outside_bytes"])
    assert.deepEqual(sumsOf(paths, "root", key), heapBy(key, SHOP));
});

/** The cells that Gnumeric takes for formulas. Only those lack a ValueType. */
function formulas(path) {
  runTool("ssconvert", [path, `${path}.gnumeric`], { env: { ...process.env, GSETTINGS_BACKEND: "memory" } });
  const sheet = gunzipSync(readFileSync(`${path}.gnumeric`)).toString();
  assert.match(sheet, /ValueType="60">[^<]*1\+1/);
  return sheet.match(/<gnm:Cell (?![^>]*ValueType)[^>]*>/g) ?? [];
}

test("a spreadsheet runs no name as a formula, though it would without the guard", () => {
  const names = {
    "Stdlib__Stack.push": '=1+1+LEN("a,b;=c")',
    "Stdlib__Buffer.create": "+1+1+11111111111111+1",
    "Stdlib__Buffer.resize": "\t@SUM(1,1)\r\n=1+1+1111",
  };
  const flags = ["--stacks", "--focus", "1\\+1", "--allocated", "..9ms"];
  const input = renamedTrace(names);
  const path = exported(input, "csv", flags);
  assert.deepEqual(formulas(path), []);
  assert.deepEqual(Object.keys(sumsOf(exported(input, "csv"), "function", "bytes", "function like '%1+1%'")).sort(), [
    "'+1+1+11111111111111+1",
    `'=1+1+LEN("a,b;'=c")`,
    "\\x09@SUM(1,1)\\x0d\\x0a=1+1+1111",
  ]);

  writeFileSync(path, readFileSync(path, "utf8").replaceAll("'", ""));
  assert.ok(formulas(path).length > 0);
});
