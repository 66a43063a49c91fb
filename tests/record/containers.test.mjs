// What a heap is without build files: containers by their structure, and other blocks by where they are made.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { holdfastJson, holdfastText } from "../support/command.mjs";
import { compile, compilers } from "../support/ocaml.mjs";
import { recorded } from "./recording/support.mjs";

const FORMS = /^(shadowed |Hashtbl|Map$|Set$|Queue|Buffer$|list$|option|Lwt)/;

const byType = (file) => holdfastJson(["heap", file, "--by", "type", "--limit", "all"]);

for (const compiler of compilers) {
  describe(`OCaml ${compiler.name}`, () => {
    const program = compile(compiler, { sources: ["tests/record/containers/main.ml"] });
    const file = recorded([program], ["--rate", "1e-2", "--snapshot", "exit"]);

    test("every part of each container is recognised, and nothing that only resembles one", () => {
      const { rows } = byType(file);
      const found = rows.filter((row) => FORMS.test(row.name)).map((row) => [row.name, row.blocks]);
      assert.deepEqual(Object.fromEntries(found), {
        Hashtbl: 2,
        "Hashtbl buckets": 2,
        "Hashtbl binding": 9000 + 2,
        "shadowed Hashtbl binding": 9998,
        Map: 300,
        Set: 400,
        Queue: 1,
        "Queue cell": 500,
        Buffer: compiler.hasDomains ? 2 * 310 : 310,
        list: 310 + 1000 + 35 * 2 + 35 * 3,
        "option-like": 100,
      });
    });

    test("unsampled blocks are called by where their sampled neighbours were made", () => {
      const row = byType(file).rows.find(({ name }) => name === "tag 0, size 6, made in Main.login");
      assert.equal(row.blocks, 9000);
      assert.ok(row.samples < 1000);
      const [path] = holdfastJson(["why", file, row.selector]).paths;
      assert.deepEqual(
        path.steps.map((step) => step.name),
        ["Hashtbl", "Hashtbl buckets", "Hashtbl binding", row.name],
      );
    });

    test("a tag and size still select their blocks, and a function selects only what is known to be its own", () => {
      const ofSize = byType(file).rows.filter((row) => /^tag 0, size 6\b/.test(row.name));
      assert.equal(
        holdfastJson(["why", file, "^tag 0, size 6$"]).total_blocks,
        ofSize.reduce((blocks, row) => blocks + row.blocks, 0),
      );
      assert.ok(holdfastJson(["why", file, "^tag 0, size 3$"]).total_blocks >= 19_000);
      assert.equal(holdfastJson(["why", file, "made in Main.login"]).total_blocks, 9000);
      const ofFunction = holdfastJson(["why", file, "Main.login"]);
      assert.ok(!ofFunction.exact && Math.abs(ofFunction.total_bytes - 9000 * 56) < 3 * ofFunction.error_bytes);
    });

    test("a comparison does not depend on which blocks were sampled", () => {
      const unsampled = recorded([program], ["--rate", "0", "--snapshot", "exit"]);
      const { rows } = holdfastJson(["diff", unsampled, file, "--by", "type", "--limit", "all"]);
      assert.deepEqual(
        rows.filter((row) => /size 6/.test(row.name) && row.delta_bytes !== 0),
        [],
      );
    });

    test("shadowed bindings are named on the first screen, and are waste", () => {
      assert.match(holdfastText(["heap", file]), /in a Hashtbl with\s9,998\sshadowed\sbindings/);
      const [row] = holdfastJson(["waste", file]).rows;
      assert.deepEqual([row.kind, row.count, row.bytes], ["shadowed-binding", 9998, 9998 * (32 + 2016)]);
    });
  });
}
