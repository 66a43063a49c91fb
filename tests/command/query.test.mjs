// `holdfast query` and its route: figures beside `heap`'s, the three forms of output, and what a query may not do.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { assertRefused, fixture, holdfast, holdfastJson, holdfastText, underWine } from "../support/command.mjs";
import { temporaryDirectory } from "../support/files.mjs";
import { assertTotalsAreHeaps, rowsOf } from "../support/sql.mjs";
import { startView } from "../support/view.mjs";

const SHOP = fixture("heap", "shop.holdfast");
const COUNTING = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n)";

let view;
before(async () => {
  view = await startView([SHOP]);
});
after(() => view.stop());

async function assertNotServed(query, status, message) {
  const response = await view.ask("query", query);
  assert.equal(response.status, status, `${query.sql}: ${response.body}`);
  assert.match(JSON.parse(response.body).error, message, query.sql);
}

const served = async (sql) => (await view.api("query", { sql })).rows;

test("totals are those of heap, in any snapshot", () => {
  assertTotalsAreHeaps(SHOP);
  assertTotalsAreHeaps(SHOP, "--at", "day#1");
});

test("a root retains what the runtime counted, and has its row of heap", () => {
  const { orders_bytes } = JSON.parse(readFileSync(fixture("heap", "shop.expected.json"), "utf8"));
  const roots = new Map(rowsOf(SHOP, "SELECT name, sum(retained_bytes) FROM roots GROUP BY name"));
  assert.equal(roots.get("Shop[0]"), orders_bytes);
  const globals = holdfastJson(["heap", SHOP, "--limit", "all"]).rows.filter(({ kind }) => kind === "global");
  assert.ok(globals.length > 3);
  for (const { name, bytes, outside_bytes } of globals) assert.equal(roots.get(name), bytes + outside_bytes, name);
});

test("edges have the fields of their blocks", async () => {
  const table = "(SELECT target FROM edges JOIN roots ON source = id WHERE roots.name = 'Shop[0]')";
  // A Hashtbl has its buckets in field 1, and each of the 100 bindings its data there.
  assert.deepEqual(await served(`SELECT field FROM edges WHERE source = ${table}`), [[1]]);
  assert.deepEqual(await served("SELECT field, count(*) FROM edges JOIN blocks ON id = target WHERE bytes = 1016"), [
    [1, 100],
  ]);
  assert.deepEqual(await served("SELECT DISTINCT field FROM edges WHERE source IN (SELECT id FROM roots)"), [[null]]);
});

test("an id is the same however it is spelt, and a wrong one is an error in a function", async () => {
  const [[id, bytes]] = await served("SELECT id, bytes FROM blocks LIMIT 1");
  for (const spelt of [`${id}`, `@${id}`, `'${id}'`, `${id}.0`])
    assert.deepEqual(await served(`SELECT bytes FROM blocks WHERE id = ${spelt}`), [[bytes]], spelt);
  assert.deepEqual(await served("SELECT * FROM dominators(NULL)"), []);
  await assertNotServed({ sql: "SELECT * FROM dominators(99999)" }, 400, /dominators\(\).* no node "99999"/);
  await assertNotServed({ sql: "SELECT * FROM path_steps" }, 400, /takes an id/);
  await assertNotServed({ sql: "SELECT * FROM blocks WHERE id = :id" }, 400, /parameter :id has no value/);
});

test("names compare as SQL says, also where an index finds them", async () => {
  const [[count]] = await served("SELECT count(*) FROM blocks WHERE type = 'string'");
  assert.ok(count > 100);
  for (const condition of ["= 'STRING' COLLATE NOCASE", "IN ('string', 'none', 5, NULL)", "REGEXP '^str.*g$'"])
    assert.deepEqual(await served(`SELECT count(*) FROM blocks WHERE type ${condition}`), [[count]], condition);
  assert.deepEqual(await served("SELECT count(*) FROM blocks WHERE type = 'STRING'"), [[0]]);
});

const ODD = `SELECT -7 AS n, 0.5 AS "=r", NULL AS z, '=1+1' AS f, 'a"b;@c' || char(10, 27, 0) AS t, x'00ff' AS b, -1e999 AS i
  UNION ALL SELECT 1000, 2, 3, '', 'é', '-', ''`;

test("values stay text in a table, in CSV and in JSON", () => {
  assert.deepEqual(holdfastText(["query", SHOP, ODD]).split("\n"), [
    "     n   =r     z  f     t                   b        i",
    "    -7  0.5  NULL  =1+1  a\"b;@c\\x0a\\x1b\\x00  x'00ff'  -Inf",
    "  1000    2     3        é                   -",
    "",
  ]);
  assert.deepEqual(holdfastText(["query", SHOP, ODD, "--csv"]).split("\n"), [
    `"n","'=r","z","f","t","b","i"`,
    `-7,0.5,,"'=1+1","a""b;'@c\\x0a\\x1b\\x00","x'00ff'","'-Inf"`,
    `1000,2,3,"","é","'-",""`,
    "",
  ]);
  const { columns, rows } = holdfastJson(["query", SHOP, ODD]);
  assert.deepEqual(columns, ["n", "=r", "z", "f", "t", "b", "i"]);
  assert.deepEqual(rows[0], [-7, 0.5, null, "=1+1", 'a"b;@c\n\x1b\\x00', "x'00ff'", "-Inf"]);
  assertRefused(["query", SHOP, ODD, "--csv", "--json"], 2, /--csv does not go with JSON/);
});

test("a table can be wide", () => {
  const numbers = Array.from({ length: 100 }, (_, index) => String(index));
  const lines = holdfastText(["query", SHOP, `SELECT ${numbers}`]).split("\n");
  assert.deepEqual(lines[1].trim().split(/ +/), numbers);
  assertRefused(["query", SHOP, `SELECT ${numbers}, 1`], 2, /too many columns/);
});

test("the route gives the command's answer, and says which columns are ids", async () => {
  const sql = "SELECT id AS block, bytes AS id, dominator, dominator + 0 AS parent_id FROM blocks";
  const answer = await view.api("query", { sql, at: "day#2" });
  assert.deepEqual(answer, holdfastJson(["query", SHOP, sql, "--at", "day#2"]));
  assert.deepEqual(answer.id_columns, [0, 2, 3]);
});

test("rows that are left out are never left out in silence", async () => {
  const sql = `${COUNTING} SELECT x FROM n LIMIT 1001`;
  const sizeOf = ({ rows, more_rows }) => [rows.length, more_rows];
  assert.deepEqual(sizeOf(holdfastJson(["query", SHOP, sql])), [1001, false]);
  assert.deepEqual(sizeOf(await view.api("query", { sql })), [1000, true]);
  assert.deepEqual(sizeOf(await view.api("query", { sql, limit: 1001 })), [1001, false]);
  assert.match(holdfastText(["query", SHOP, sql, "--limit", "2"]), /2\nThere are more rows/);
  assert.match(holdfast(["query", SHOP, sql, "--limit", "2", "--csv"]).stderr, /warning: there are more rows/);

  const large = await view.api("query", { sql: `${COUNTING} SELECT printf('%.9000c', char(1)) FROM n LIMIT 99` });
  assert.deepEqual(sizeOf(large), [33, true]);
});

test("only the rows that are sent are sorted", async () => {
  const sql = `${COUNTING} SELECT x FROM (SELECT x FROM n LIMIT 100000) ORDER BY x % 50000, x; -- no LIMIT`;
  const { rows, more_rows } = await view.api("query", { sql, limit: 3, "max-memory": "1MB" });
  assert.deepEqual([rows, more_rows], [[[50000], [100000], [1]], true]);
  assertRefused(["query", SHOP, sql, "--max-memory", "1MB"], 1, /more than 1\.00 MB/);
  assert.deepEqual(await served("VALUES (1), (2)"), [[1], [2]]);
});

test("a wrong query gets SQLite's cause", async () => {
  assertRefused(["query", SHOP, "SELEC 1"], 2, /shop\.holdfast: the query failed: near "SELEC": syntax error/);
  assertRefused(["query", fixture("memtrace/rate1-5.3.ctf"), "SELECT 1"], 1, /snapshot/);
  await assertNotServed({ sql: 'SELECT "typ" FROM blocks' }, 400, /no such column: "?typ.*FROM columns lists/);
  await assertNotServed({ sql: "SELECT abs(-9223372036854775807 - 1)" }, 400, /integer overflow/);
  await assertNotServed({ sql: "SELECT 'a' REGEXP '('" }, 400, /not a regular expression/);
  await assertNotServed({ sql: " -- nothing" }, 400, /the query is empty/);
});

test("a query only reads, and makes no file", async () => {
  const directory = temporaryDirectory();
  const file = join(directory, "other.db");
  for (const [sql, message] of [
    [`ATTACH '${file}' AS other`, /ATTACH is refused/],
    [`VACUUM INTO '${file}'`, /this statement is refused/],
    ["PRAGMA temp_store = FILE", /PRAGMA is refused/],
    ["SELECT * FROM pragma_database_list", /PRAGMA is refused/],
    [`SELECT load_extension('${file}')`, /load_extension is refused|no such function/],
    ["SELECT fts3_tokenizer('simple')", /fts3_tokenizer is refused|no such function/],
    ["SELECT * FROM dbstat", /no such table/],
    ["CREATE TEMP TABLE copy AS SELECT * FROM blocks", /this statement is refused/],
    ["BEGIN", /this statement is refused/],
    ["DELETE FROM blocks", /may not be modified/],
    ["UPDATE sqlite_master SET sql = ''", /may not be modified/],
    [`SELECT 1; VACUUM INTO '${file}'`, /one statement/],
    ["SELECT 1; nonsense", /one statement/],
  ])
    await assertNotServed({ sql }, 400, message);
  assertRefused(["query", SHOP, `VACUUM INTO '${file}'`], 2, /can only read the snapshot/);
  assert.deepEqual(readdirSync(directory), []);
  assert.deepEqual(await served("SELECT 1; -- the end"), [[1]]);
});

// SQLite unlinks a temporary file at once, but that changes the time of its directory.
test("a large sort stays in memory", { skip: underWine && "only Unix has SQLITE_TMPDIR" }, () => {
  const directory = temporaryDirectory();
  utimesSync(directory, 0, 0);
  const sql = `${COUNTING} SELECT count(*) FROM (SELECT 1 FROM (SELECT x FROM n LIMIT 20000) GROUP BY zeroblob(999), -x)`;
  const env = { SQLITE_TMPDIR: directory };
  assert.deepEqual(holdfastJson(["query", SHOP, sql], { env }).rows, [[20000]]);
  assert.equal(statSync(directory).mtimeMs, 0);
});

test("a query is stopped at its time and at its memory, and the server goes on", async () => {
  const endless = `${COUNTING} SELECT count(*) FROM n`;
  assertRefused(["query", SHOP, endless, "--max-time", "50ms"], 1, /shop\.holdfast: the query was stopped after 50/);
  assertRefused(["query", SHOP, `${COUNTING} SELECT x FROM n`, "--max-memory", "2MB"], 1, /more than 2\.00 MB/);
  assertRefused(["query", SHOP, endless, "--max-time", "soon"], 2, /expected a time/);
  await assertNotServed({ sql: endless, "max-time": "50ms" }, 422, /stopped after 50/);
  await assertNotServed({ sql: `${COUNTING} SELECT x FROM n GROUP BY -x`, "max-memory": "2MB" }, 422, /than 2\.00 MB/);
  await assertNotServed({ sql: "SELECT hex(zeroblob(60000))" }, 422, /passes 100 kB/);
  for (const more of [{ "max-time": "11s" }, { "max-memory": "2GB" }])
    await assertNotServed({ sql: "SELECT 1", ...more }, 400, /at most 10\.0 s and 1\.00 GB/);
  assert.deepEqual(await served("SELECT 1"), [[1]]);
});
