// The entries that `diff` names, in containers that change in known ways.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { holdfastJson, holdfastText } from "../support/command.mjs";
import { compile, compilers } from "../support/ocaml.mjs";
import { record, recorded } from "./recording/support.mjs";

const CELL = 24;
const SHORT_KEY = 16;
const LONG_KEY = 112;
const KEYED = ["--from", "before", "--to", "keyed"];
const OTHERS = ["--from", "keyed", "--to", "others"];

const containersOf = (...args) => holdfastJson(["diff", ...args]).containers;

function containerIn(containers, name) {
  const found = containers.find((container) => name.test(container.name));
  assert.ok(found, `${name} is not among ${containers.map((container) => container.name)}`);
  return found;
}

const changesOf = ({ entries }) => entries.map(({ change, key, old_bytes, bytes }) => [change, key, old_bytes, bytes]);
const countsOf = ({ counts }) => Object.fromEntries(Object.entries(counts).filter(([, count]) => count > 0));

for (const compiler of compilers) {
  describe(`OCaml ${compiler.name}`, () => {
    const options = { sources: ["tests/record/growth/main.ml"], packages: ["holdfast"], flags: ["-bin-annot"] };
    const program = compile(compiler, options);
    const run = (...flags) =>
      recorded([program], ["--snapshot", "none", ...flags], { env: compiler.envWithTypeReader });
    // Flambda lifts the record, which then has no type.
    const field = (name) =>
      compiler.setting("flambda") === "true"
        ? new RegExp(`^Main\\.state\\.\\(value\\)\\.${["jobs", "log", "slots", "late"].indexOf(name)}$`)
        : new RegExp(`^Main\\.state\\.${name}$`);
    const [full, bare] = [run("--contents"), run()];

    test("the entries of a Hashtbl, a Map and a Set are matched by key", () => {
      const containers = containersOf(full, ...KEYED);
      const sessions = containerIn(containers, /^Main\.sessions$/);
      assert.deepEqual(changesOf(sessions), [
        // The literal is no block of the heap.
        ["grew", '"crawler-bot"', CELL + 8000, 4 * (CELL + 8000)],
        ["new", '"user201"', null, SHORT_KEY + CELL + 2400],
        ["grew", '"user5"', SHORT_KEY + CELL + 80, SHORT_KEY + 2 * CELL + 80 + 160],
      ]);
      assert.deepEqual([sessions.old.count, sessions.new.count], [201, 200]);
      assert.deepEqual(countsOf(sessions), { new: 1, grew: 2, gone: 2 });
      assert.equal(holdfastJson(["inspect", full, `@${sessions.entries[0].id}`, "--at", "keyed"]).bytes, 4 * 8024);

      assert.deepEqual(changesOf(containerIn(containers, /^Main\.sizes\b/)), [
        ["grew", '"user9"', SHORT_KEY + 80, SHORT_KEY + 7200],
        ["new", '"user300"', null, SHORT_KEY + 5600],
      ]);
      const pairs = containerIn(containers, /^Main\.pairs\b/);
      assert.deepEqual(changesOf(pairs), [["new", null, null, 24 + 4800]]);
      assert.match(pairs.entries[0].value, /^\(0, "ppp/);

      const text = holdfastText(["diff", full, ...KEYED]);
      assert.match(text, /^ +grew +8\.02 kB +32\.1 kB +@\d+ +"crawler-bot" -> /m);
      assert.ok(text.endsWith(` @${sessions.entries[0].id} --at keyed\n`), text);
    });

    test("after random changes, each key has the sizes that Obj.reachable_words gives", () => {
      const random = compile(compiler, { ...options, sources: ["tests/record/growth/seeded.ml"] });
      const { file, stdout } = record([random], ["--snapshot", "none", "--contents"], {
        env: compiler.envWithTypeReader,
      });
      const sizes = { old: new Map(), new: new Map() };
      for (const [side, key, words] of stdout
        .trim()
        .split("\n")
        .map((line) => line.split("\t")))
        sizes[side].set(key, 8 * Number(words));
      const expected = [...sizes.new]
        .filter(([key, bytes]) => bytes > (sizes.old.get(key) ?? -1))
        .map(([key, bytes]) => [sizes.old.has(key) ? "grew" : "new", key, sizes.old.get(key) ?? null, bytes]);
      const table = containerIn(containersOf(file, "--entries", "all"), /\.table$/);
      assert.ok(expected.length > 100);
      assert.deepEqual(changesOf(table).sort(), expected.sort());
      assert.equal(table.counts.gone, [...sizes.old.keys()].filter((key) => !sizes.new.has(key)).length);
    });

    test("keys that differ only past what is kept are not taken for one", () => {
      const table = containerIn(containersOf(full, ...KEYED), /^Main\.by_long_key$/);
      assert.deepEqual(
        table.entries.map(({ change, old_count, count, old_bytes, bytes }) => [
          change,
          old_count,
          count,
          old_bytes,
          bytes,
        ]),
        [
          ["alike", 2, 2, 2 * LONG_KEY + 4000 + 80, 2 * LONG_KEY + 6400 + 80],
          // No old key had its length.
          ["new", null, 1, null, LONG_KEY + 400],
        ],
      );
    });

    test("a Queue and a list are matched by value, and an array by index", () => {
      const containers = containersOf(full, ...OTHERS);
      const jobs = containerIn(containers, field("jobs"));
      assert.deepEqual(changesOf(jobs), [["unmatched", null, null, 24 + 32_000]]);
      assert.match(jobs.entries[0].value, /^(\{ number = 201;|\(<201>,)/);
      const [log] = containerIn(containers, field("log")).entries;
      assert.deepEqual([log.change, log.old_count, log.count, log.bytes], ["alike", 200, 300, 300 * 80]);
      assert.deepEqual(countsOf(containerIn(containers, field("late"))), { new: 40 });
      for (const found of [containers, containersOf(bare, ...OTHERS)]) {
        assert.deepEqual(changesOf(containerIn(found, field("slots"))), [
          ["grew", "7", CELL + 800, 2 * CELL + 800 + 7200],
          ["new", "9", null, CELL + 400],
        ]);
      }
    });

    test("without contents on both sides, only an entry that outgrew all old ones is named", () => {
      for (const files of [[bare], [bare, full]]) {
        const sessions = containerIn(containersOf(...files, ...KEYED), /^Main\.sessions$/);
        assert.deepEqual(
          sessions.entries.map(({ change, old_bytes, bytes }) => [change, old_bytes, bytes]),
          [["larger", null, 4 * 8024]],
        );
        assert.deepEqual([sessions.matched_by, sessions.old.largest.bytes], ["nothing", 8024]);
      }
      const log = containerIn(containersOf(bare, ...OTHERS), field("log"));
      assert.deepEqual([log.old.count, log.new.count, log.entries], [200, 300, []]);
    });

    test("another run has the same keys, and what did not grow is not listed", () => {
      const again = run("--contents");
      const sessionsOf = (...files) => changesOf(containerIn(containersOf(...files, ...KEYED), /^Main\.sessions$/));
      assert.deepEqual(sessionsOf(full, again), sessionsOf(full));
      assert.deepEqual(containersOf(full, again, "--at", "others"), []);
      assert.deepEqual(containersOf(full, "--from", "others", "--to", "before"), []);
    });

    test("the flags choose the containers and the number of entries", () => {
      const under = containersOf(full, ...KEYED, "--under", "Main.sessions", "--entries", "1");
      assert.deepEqual(
        under.map(({ name, entries }) => [name, entries.length]),
        [["Main.sessions", 1]],
      );
      assert.deepEqual(containersOf(full, ...KEYED, "--by", "owner"), containersOf(full, ...KEYED));
      for (const flags of [
        ["--entries", "0"],
        ["--by", "type"],
        ["--size", "1kB.."],
      ])
        assert.equal(containersOf(full, ...KEYED, ...flags), null);
    });
  });
}
