// The index on recordings that have types, every block's site, several snapshots or contents.
import assert from "node:assert/strict";
import { copyFileSync, readFileSync } from "node:fs";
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
    let add key =
      let history = List.init (key mod 7) float_of_int in
      let account = { password = Sys.argv.(1) ^ string_of_int key; history; peer = Hashtbl.find_opt accounts (key / 2) } in
      Hashtbl.replace accounts key account;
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
      const file = record(2000, "--names", "off", "--snapshot", "vault.ml:12");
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
