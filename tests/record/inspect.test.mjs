// `inspect` on a program whose sizes are known, and printed values against the toplevel's.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { assertRefused, holdfastJson, holdfastText } from "../support/command.mjs";
import { compile, compilers, root } from "../support/ocaml.mjs";
import { startView } from "../support/view.mjs";
import { seededValues } from "./inspect/values.mjs";
import { record, recorded } from "./recording/support.mjs";

const SOURCE = "tests/record/inspect/main.ml";
const line = readFileSync(join(root, SOURCE), "utf8")
  .split("\n")
  .findIndex((text) => text.includes("(* here *)"));
const AT_THE_LINE = ["--snapshot", `main.ml:${line + 1}`];

const WORD = 8;
const VISIT = (40 + 3) * WORD;
const CRAWLER = (4 + 3) * WORD + 9900 * VISIT;
const SIZES = Array.from({ length: 300 }, (_, index) => (index === 117 ? 9000 : 10 + (index % 7)) * WORD);

const inspect = (file, name, ...flags) => holdfastJson(["inspect", file, name, ...flags]);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

function checkEntries(file, table) {
  const { entries, all_entries, rest, histogram, bytes, structure_bytes } = inspect(file, table);
  assert.deepEqual(
    entries.slice(0, 2).map((entry) => entry.bytes),
    [CRAWLER, (3 + 4 + 3) * WORD + VISIT],
  );
  assert.deepEqual([all_entries.count, rest.count], [2001, 1991]);
  assert.deepEqual(
    histogram.map(({ from_bytes, count }) => [from_bytes, count]),
    [
      [300, 2000],
      [3_000_000, 1],
    ],
  );
  assert.equal(structure_bytes, (5 + 1025 + 2001 * 4) * WORD);
  assert.equal(bytes, all_entries.alone_bytes + structure_bytes);
  return entries[0];
}

for (const compiler of compilers) {
  describe(`OCaml ${compiler.name}`, () => {
    const env = compiler.envWithTypeReader;
    const program = compile(compiler, { sources: [SOURCE], flags: ["-bin-annot"] });
    const plain = recorded([program], [...AT_THE_LINE, "--rate", "0"], { env });
    const full = record([program], [...AT_THE_LINE, "--contents", "--rate", "1"], { env }).file;

    test("the large entry comes first, by its size without contents and by its key with them", () => {
      const { key, value, type } = checkEntries(plain, "Main.sessions");
      assert.deepEqual([key, value, type], [null, null, "Main.session"]);
      assert.equal(checkEntries(full, "Main.sessions").key, '"crawler-bot"');
      assert.match(holdfastText(["inspect", full, "Main.sessions"]), /VALUE\n +@\d+ +3\.41 MB .*"crawler-bot"/);
    });

    test("without build files, containers are known by their shapes", () => {
      const file = recorded([program], [...AT_THE_LINE, "--rate", "0", "--names", "off"]);
      const [largest] = holdfastJson(["heap", file, "--by", "owner"]).rows;
      const { id } = checkEntries(file, largest.selector);
      const [visits] = inspect(file, `@${id}`).entries;
      assert.deepEqual([visits.key, visits.position, visits.bytes], [null, 1, 9900 * VISIT]);
      assert.equal(inspect(file, `@${visits.id}`).all_entries.count, 9900);
    });

    test("an id leads to the part, with its path, owner, site and referrer", () => {
      const { id } = inspect(full, "Main.sessions").entries[0];
      const session = inspect(full, `@${id}`, "--width", "75");
      assert.equal(session.value, '{ user = "CRAWLER-BOT"; visits = [ ... 9,900 items, 3.41 MB ]; id = 0 }');
      assert.deepEqual(
        [session.path, session.owner, session.bytes],
        ['Main.sessions["crawler-bot"]', "Main.sessions", CRAWLER],
      );
      assert.match(session.site, /^Main\.\S*\s*main\.ml:\d+/);
      assert.deepEqual(
        session.entries.map(({ key, type, bytes }) => [key, type, bytes]),
        [
          ["visits", "string list", 9900 * VISIT],
          ["user", "string", 3 * WORD],
          ["id", "int", 0],
        ],
      );
      const visit = inspect(full, `@${inspect(full, `@${session.entries[0].id}`, "--offset", "17").entries[0].id}`);
      assert.equal(visit.path, 'Main.sessions["crawler-bot"].visits[17]');
      assert.deepEqual(
        inspect(full, `@${session.entries[0].id}`).referrers.map((referrer) => [referrer.id, referrer.field]),
        [[id, ".visits"]],
      );
    });

    test("each container lists all its entries, largest first", () => {
      const expected = SIZES.map((bytes, position) => [bytes, position]).sort(([a], [b]) => b - a);
      for (const name of ["list", "array", "queue"]) {
        const { entries } = inspect(plain, `Main.${name}`, "--limit", "all");
        assert.deepEqual(
          entries.map(({ bytes, position }) => [bytes, position]),
          expected,
          name,
        );
      }
      const map = inspect(full, "Main.map");
      assert.deepEqual([map.entries[0].key, map.all_entries.bytes], ['"117"', sum(SIZES) + 300 * 2 * WORD]);
      const set = inspect(full, "Main.set", "--offset", "10", "--limit", "2");
      assert.deepEqual(
        set.entries.map(({ value }) => value),
        ["100", "121"],
      );
      assert.match(set.value, /^Set \[0; 1; 4; .*; \.\.\. 300 items, 12\.0 kB\]$/);
    });

    test("what several entries or owners hold is not counted as any one's alone", () => {
      const sizes = (name) => inspect(plain, name).entries.map((entry) => [entry.bytes, entry.alone_bytes]);
      assert.deepEqual(sizes("Main.twice"), [
        [8000, 0],
        [8000, 0],
        [800, 800],
      ]);
      assert.deepEqual(sizes("Main.repeated")[0], [16_000, 0]);
      assert.equal(inspect(plain, "Main.repeated").bytes, 16_000 + 101 * WORD);
      const { shared, shared_bytes } = inspect(plain, "Main.cache");
      assert.deepEqual([shared_bytes, shared.map(({ bytes }) => bytes)], [3001 * WORD, [3001 * WORD]]);
      assert.equal(inspect(plain, "Main.shared").referrer_count, 2);
    });

    test("cycles end", () => {
      const inner = inspect(full, "Main.ring.next.Some.next");
      assert.deepEqual([inner.entries[0].leads_back, inner.entries[0].bytes], [true, 0]);
      assert.ok(inspect(full, "Main.ring", "--width", "10000").value.length <= 10_100);
      const endless = inspect(full, "Main.endless");
      assert.equal(endless.all_entries.count, 2);
      assert.match(endless.value, /at least/);
    });

    test("a closure shows its variables, and a function its locals", () => {
      const variables = (name) =>
        inspect(plain, name)
          .entries.filter(({ bytes }) => bytes > 0)
          .map(({ key, bytes }) => [key, bytes / WORD]);
      assert.deepEqual(variables("Main.count"), [
        ["history", 701],
        ["label", 90],
      ]);
      assert.deepEqual(variables("Main.work"), [
        ["pending", 5001],
        ["scratch", 800],
      ]);
    });

    test("a type or a folded row lists its blocks", () => {
      const { kind, count, entries } = inspect(plain, "type:Main.session");
      assert.deepEqual([kind, count, entries[0].bytes], ["blocks", 2002, CRAWLER]);
      const [path] = holdfastJson(["heap/holders", plain, "type:Main.session"]).paths;
      assert.equal(inspect(plain, `node:${path.steps.at(-1).id}`).count, 2001);
    });

    test("exceptions have their names, and contents stay text", () => {
      assert.match(
        inspect(full, "Main.failures").value,
        /^\[Main\.Refused \("nn", <?-3>?\); Failure "f"; Not_found\]$/,
      );
      assert.equal(
        inspect(full, "Main.hostile").value,
        '{ contents = "\\027[2J<img src=x onerror=alert(1)>\u202e\\255\\000" }',
      );
      assert.match(holdfastText(["inspect", full, "Main.hostile"]), /^[\n -~]*$/);
    });

    test("a name or an id that means nothing is refused", () => {
      assertRefused(["inspect", plain, "Main.sesions"], 1, /did you mean "Main\.sessions"/);
      assertRefused(["inspect", plain, "Main.state.nothing"], 1, /no block of the heap is called/);
      for (const id of ["@0", "@99999999999", "@x", "@"]) assertRefused(["inspect", plain, id], 1, /its ids are @1 to/);
    });

    test("seeded values print as in the toplevel, from the heap and from static data", async () => {
      const { declarations, bindings } = seededValues(18, 120);
      const phrases = bindings.map(({ type, expression }) => `(${expression} : ${type});;`);
      const settings = "#print_length 100000;;\nlet () = Format.set_geometry ~max_indent:99999 ~margin:100000;;";
      const input = [settings, `${declarations};;`, ...phrases].join("\n");
      const answers = compiler.run("ocaml", ["-noinit", "-noprompt", "-w", "-a"], { input });
      const expected = [...answers.matchAll(/^- : .*? list = (.*)$/gm)].map(([, value]) => value);
      assert.equal(expected.length, bindings.length, answers);

      const source = [
        declarations,
        "type 'a twice = { literal : 'a; mutable copied : 'a }",
        "let copy (value : 'a) : 'a = Marshal.from_string (Marshal.to_string value [ No_sharing ]) 0",
        ...bindings.map(
          ({ name, type, expression }) =>
            `let ${name} : ${type} twice = let v = (Sys.opaque_identity (fun () -> ${expression})) () in { literal = v; copied = copy v }`,
        ),
      ].join("\n");
      const built = compile(compiler, { sources: { "seeded.ml": source }, flags: ["-bin-annot", "-w", "-a"] });
      const view = await startView([
        record([built], ["--contents", "--rate", "0", "--snapshot", "exit"], { env }).file,
      ]);
      try {
        for (const [index, { name }] of bindings.entries()) {
          const ask = async (width) => (await view.api("inspect", { name: `Seeded.${name}`, width })).value;
          const printed = (await ask(10_000)).replaceAll("{ ", "{").replaceAll(" }", "}");
          assert.equal(printed, `{literal = ${expected[index]}; copied = ${expected[index]}}`, name);
          assert.ok(Buffer.byteLength(await ask(100)) <= 100, await ask(100));
        }
      } finally {
        await view.stop();
      }
    });
  });
}
