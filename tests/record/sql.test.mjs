// The manual's queries, on a program whose heap is known.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { holdfastJson } from "../support/command.mjs";
import { compile, compilers, root } from "../support/ocaml.mjs";
import { assertTotalsAreHeaps, rowsOf } from "../support/sql.mjs";
import { recorded } from "./recording/support.mjs";

const manual = readFileSync(join(root, "docs/sql.md"), "utf8");
const queries = [...manual.matchAll(/^### ([^\n]*).*?^```sql\n(.*?)^```/gms)].map(([, title, sql]) => ({ title, sql }));

// A visit is a list cell, a record of two fields and a page of 400 letters.
const PAGE_BYTES = 416;
const VISIT_BYTES = 24 + 24 + PAGE_BYTES;
const WORDS_BYTES = 8008 + 1000 * 112;

/** Each gets its query's rows as objects. */
const CHECKS = {
  "What each owner's memory is made of"([first]) {
    assert.deepEqual([first.owner, first.type, first.blocks], ["Desk.sessions", "string", 4000 + 2001]);
  },
  "The largest single blocks"([first]) {
    assert.deepEqual([first.bytes, first.path], [300_016, "Desk.scratch"]);
  },
  "Where memory fans out"(rows) {
    assert.match(rows[0].path, /^Desk\.sessions/);
    assert.ok(rows.some(({ retained_bytes }) => retained_bytes === WORDS_BYTES));
    assert.ok(!rows.some(({ path }) => path.includes("crawler-bot")));
  },
  "The largest data in any Hashtbl"([first, second]) {
    assert.deepEqual([first.retained_bytes, first.path], [2000 * VISIT_BYTES, 'Desk.sessions["crawler-bot"]']);
    assert.equal(second.retained_bytes, VISIT_BYTES);
  },
  "What the largest root retains, by type"([first]) {
    assert.deepEqual([first.type, first.blocks], ["string", 4000 + 2001]);
  },
  "The blocks with the most pointers to them"([first]) {
    assert.deepEqual([first.value, first.pointers], ['"Mozilla/5"', 4000 + 1]);
  },
  "What no single root can free"([first]) {
    assert.equal(first.retained_bytes, WORDS_BYTES);
  },
  "Which owners point into others"([first]) {
    assert.deepEqual([first.holder, first.pointers], ["Desk.sessions", 4000]);
  },
  "Who allocated each owner's memory"([first]) {
    assert.equal(first.owner, "Desk.sessions");
    assert.match(first.site, /Desk\.visit {2}desk\.ml:14$/);
    // Over ten standard errors of its 2,000 samples.
    assert.ok(Math.abs(first.bytes / (4000 * PAGE_BYTES) - 1) < 0.25, `${first.bytes}`);
  },
  "Where a string is held"(rows) {
    assert.deepEqual(
      rows.map(({ value }) => value),
      ['"crawler-bot"'],
    );
    assert.match(rows[0].path, /^Desk\.sessions/);
  },
};

test("the manual has these ten queries", () => {
  assert.deepEqual(
    queries.map(({ title }) => title),
    Object.keys(CHECKS),
  );
});

for (const compiler of compilers) {
  describe(`on ${compiler.version}`, () => {
    const program = compile(compiler, { sources: ["tests/record/sql/desk.ml"] });
    const flags = ["--snapshot", "exit", "--rate", "1e-2"];
    const file = recorded([program], [...flags, "--contents"]);

    for (const { title, sql } of queries) {
      test(title, () => {
        const { columns, rows } = holdfastJson(["query", file, sql]);
        CHECKS[title](rows.map((row) => Object.fromEntries(columns.map((name, index) => [name, row[index]]))));
      });
    }

    test("totals are those of heap, also where a module's globals are one row or an owner is demoted", () => {
      assertTotalsAreHeaps(file);
      const owners = (...more) => rowsOf(file, "SELECT owner FROM blocks WHERE value = '\"Mozilla/5\"'", ...more);
      assert.notDeepEqual(owners(), [["Desk.sessions"]]);
      assert.deepEqual(owners("--demote", "Desk.agent"), [["Desk.sessions"]]);
    });

    test("an id is inspect's", () => {
      const [[id, bytes, type]] = rowsOf(file, "SELECT id, retained_bytes, type FROM blocks ORDER BY 2 DESC LIMIT 1");
      const inspected = holdfastJson(["inspect", file, `@${id}`]);
      assert.deepEqual([inspected.id, inspected.bytes, inspected.type], [id, bytes, type]);
    });

    test("a weak pointer is no edge", () => {
      const sql = `SELECT path(w.target), (SELECT count(*) FROM edges WHERE source = w.source AND target = w.target)
        FROM weak_edges w WHERE path(w.source) = 'Desk.recent'`;
      assert.deepEqual(rowsOf(file, sql), [['Desk.sessions["user-7"][0]', 0]]);
    });

    test("without contents no block has a value", () => {
      const plain = recorded([program], flags);
      assert.deepEqual(rowsOf(plain, "SELECT count(value), count(*) > 16000 FROM blocks"), [[0, 1]]);
      assert.deepEqual(rowsOf(plain, "SELECT id FROM blocks WHERE printed(id, 99) LIKE '%Mozilla%'"), []);
      assert.equal(rowsOf(file, "SELECT id FROM blocks WHERE printed(id, 99) = '\"Mozilla/5\"'").length, 1);
    });

    test("the manual names every table and column", () => {
      for (const name of rowsOf(file, "SELECT table_name, name FROM columns").flat())
        assert.ok(manual.includes(`\`${name}\``), name);
    });
  });
}
