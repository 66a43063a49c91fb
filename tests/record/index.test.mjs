// The index on recordings that have types, every block's site, several snapshots or contents.
import assert from "node:assert/strict";
import { copyFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { describe, test } from "node:test";
import { holdfastJson, holdfastText } from "../support/command.mjs";
import { heapQuestions, Index } from "../support/index.mjs";
import { compile, compilers } from "../support/ocaml.mjs";
import { recorded } from "./recording/support.mjs";

const SECRET = "correct-horse";
const sources = {
  "vault.ml": `
    type account = { password : string; history : float list; peer : account option }
    let accounts : (int, account) Hashtbl.t = Hashtbl.create 16
    let recent = Queue.create ()
    module Notes = Ephemeron.K1.Make (struct type t = string let equal = ( == ) let hash = Hashtbl.hash end)
    let notes = Notes.create 16
    let add key =
      let history = List.init (key mod 7) float_of_int in
      let account = { password = Sys.argv.(1) ^ string_of_int key; history; peer = Hashtbl.find_opt accounts (key / 2) } in
      Hashtbl.replace accounts key account;
      if key mod 3 = 0 then Notes.add notes account.password (Bytes.create key);
      if key mod 5 = 0 then Queue.add account recent
    let count = int_of_string Sys.argv.(2)
    let () = for key = 1 to count / 2 do add key done
    let () = for key = count / 2 to count do add key done`,
};

for (const compiler of compilers) {
  describe(`OCaml ${compiler.name}`, () => {
    const program = compile(compiler, { sources, flags: ["-bin-annot"] });
    const env = compiler.envWithTypeReader;
    const record = (count, ...flags) =>
      recorded([program, SECRET, String(count)], ["--snapshot", "exit", ...flags], { env });

    test("every answer is the same with the index, which has no contents", () => {
      const file = record(2000, "--contents", "--rate", "1");
      const index = new Index();
      for (const question of heapQuestions(file, { owner: "Vault.accounts", pattern: "Vault.account" })) {
        const { status, stderr } = index.askTwice(question);
        assert.equal(status, 0, `${question.join(" ")}\n${stderr}`);
      }
      assert.ok(index.ask(["inspect", file, "Vault.accounts", "--width", "900"]).stdout.includes(SECRET));
      assert.ok(index.files.some((path) => readFileSync(path).includes("password")));
      assert.deepEqual(
        index.files.filter((path) => readFileSync(path).includes(SECRET)),
        [],
      );
    });

    test("names that are added later, another snapshot and another recording are not answered from it", () => {
      const file = record(2000, "--names", "off", "--snapshot", "vault.ml:15");
      const index = new Index();
      const byType = (...flags) => index.askTwice(["heap", file, "--by", "type", ...flags]).stdout;
      const answers = holdfastJson(["info", file]).snapshots.map(({ moment }) => byType("--at", moment));
      assert.doesNotMatch(byType(), /Vault\.account/);

      holdfastText(["names", file], { env });
      answers.push(byType());
      assert.match(byType(), /Vault\.account/);
      copyFileSync(record(2001), file);
      answers.push(byType());
      assert.ok(answers.length >= 4);
      assert.equal(new Set(answers).size, answers.length);
      index.askTwice(["diff", file, record(1000, "--names", "off"), "--json"]);
    });
  });
}

test("a large snapshot gets an index by default, and damage deep in its arrays is noticed", () => {
  const program = compile(compilers[0], { sources: { "big.ml": "let cells = Array.init 2_200_000 ref" } });
  const question = ["heap", recorded([program], ["--snapshot", "exit", "--names", "off"]), "--by", "owner"];
  const index = new Index({ HOLDFAST_INDEX_BLOCKS: "" });
  const expected = index.askTwice(question);
  const large = index.files.filter((path) => statSync(path).size > 8e6);
  assert.equal(large.length, 2);
  for (const path of large) {
    const bytes = readFileSync(path);
    bytes[7e6] ^= 1;
    writeFileSync(path, bytes);
    index.ask(question, expected);
    assert.equal(readFileSync(path)[7e6], bytes[7e6] ^ 1);
  }
});
