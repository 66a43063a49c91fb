// Types where no interface gives them: in functors' results, closures, objects, exceptions and frames.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { assertRefused, holdfastJson, holdfastText } from "../support/command.mjs";
import { compile, compilers, root, temporaryDirectory } from "../support/ocaml.mjs";
import { recorded } from "./recording/support.mjs";

const sources = ["checkers.ml", "main.ml"].map((name) => `tests/record/types/${name}`);
const line = readFileSync(join(root, sources[1]), "utf8")
  .split("\n")
  .findIndex((text) => text.includes("analysed"));

// Without samples, no type can come from an allocation site.
const flags = ["--rate", "0", "--snapshot", `main.ml:${line + 1}`];
const byType = (file) => holdfastJson(["heap", file, "--by", "type", "--limit", "all"]);
const fieldsTo = (file, type) =>
  holdfastJson(["why", file, `type:${type}`]).paths[0].steps.flatMap((step) => step.field_names ?? []);

for (const compiler of compilers) {
  describe(`OCaml ${compiler.name}`, () => {
    const program = compile(compiler, { sources, flags: ["-bin-annot"] });
    const file = recorded([program], flags, { env: compiler.envWithTypeReader });

    test("nearly all of the heap is typed", () => {
      const { rows, typed_bytes, total_bytes } = byType(file);

      // With flambda an exception's constructor is static, so nothing in the heap says what its arguments are.
      const untyped = compiler.setting("flambda") === "true" ? 2000 * 80 : 0;
      assert.ok(typed_bytes + untyped > 0.99 * total_bytes, holdfastText(["heap", file, "--by", "type"]));
      const expected = {
        "Checkers.interval": 5 * 2000,
        "Checkers.Bounds.summary": 2000,
        "Checkers.name * string": 2000,
        "Checkers.name * int64": 2000,
        "int * Checkers.procedure": 2000,
      };
      const blocks = new Map(rows.map((row) => [row.name, row.blocks]));
      assert.deepEqual(Object.fromEntries(Object.keys(expected).map((name) => [name, blocks.get(name)])), expected);
    });

    test("the variables of closures, objects and frames are named, and marked as inferred", () => {
      const { root } = holdfastJson(["why", file, "type:bytes"]).paths[0];
      const isLifted = compiler.setting("flambda") === "true";
      assert.ok(isLifted ? root.name === "Checkers.source_of.memo" : fieldsTo(file, "bytes").includes("memo"));
      assert.ok(fieldsTo(file, "Checkers.name * string").includes("issues"));
      const todo = holdfastJson(["explain", file]).owners.find(({ name }) => name === "Main.analyse: todo");
      assert.deepEqual([todo?.what, todo?.inferred], ["list of 2,000 (int * Checkers.procedure)", true]);
    });

    test("a chain of records and closures is one step", () => {
      assert.match(
        holdfastText(["why", file, "type:Main.env"]),
        /-> (59|60) × \(closure Main\.rebuild.* -> Main\.env\) {2}\(linked through lookup, then old\)/,
      );
    });
  });
}

const system = compilers.find((candidate) => candidate.tool("ocamlopt") === "/usr/bin/ocamlopt");

test("the reader of build files is built once, unless that is turned off", { skip: !system }, () => {
  const program = compile(system, { sources, flags: ["-bin-annot"] });
  const cache = temporaryDirectory();
  const typedBytes = (mode) =>
    byType(recorded([program], [...flags, "--names", mode], { env: { ...system.env, XDG_CACHE_HOME: cache } }))
      .typed_bytes ?? 0;
  const readers = () => readdirSync(join(cache, "holdfast/names")).filter((name) => name.startsWith("reader-"));

  assert.deepEqual([typedBytes("off"), typedBytes("installed"), readers()], [0, 0, []]);
  const typed = typedBytes("auto");
  assert.ok(typed > 2e6);
  assert.deepEqual([typedBytes("auto"), readers().length], [typed, 1]);
  assertRefused(["run", "--names", "some", "--", program], 2, /--names must be auto, installed or off/);
});
