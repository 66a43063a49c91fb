// holdfast run --snapshot FILE.ml:LINE, on an unmodified program.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, test } from "node:test";
import { assertRefused, holdfast, holdfastJson } from "../support/command.mjs";
import { compile, compilers, runProgram, temporaryDirectory } from "../support/ocaml.mjs";
import { build, largeRoots, lineOf } from "../support/outside.mjs";

const at = (comment) => lineOf("lines.ml", comment);
const ofOCaml = ["direct", "closure", "applied"].map(at);
const withUnknownArguments = ["local", "external"].map(at);

for (const compiler of compilers) {
  describe(`OCaml ${compiler.version}`, () => {
    const program = build(compiler, ["lines.ml"]);
    const expected = runProgram(program, []);

    function record(lines, args = []) {
      const file = join(temporaryDirectory(), "lines.holdfast");
      const flags = lines.flatMap((line) => ["--snapshot", line]);
      const { status, stdout, stderr } = holdfast(["run", "-q", "-o", file, ...flags, "--", program, ...args]);
      assert.deepEqual([status, stdout], [0, expected], stderr);
      return { file, stderr, names: holdfastJson(["info", file]).snapshots.map(({ name }) => name) };
    }

    test("each kind of call gives one snapshot, the first or the Nth time", () => {
      const first = [...ofOCaml, ...withUnknownArguments, at("printed")];
      const third = first.map((line) => `${line}@3`);
      const { file, stderr, names } = record([...third, ...first]);
      assert.deepEqual([stderr, names], ["", [...first, ...third]]);
      for (const name of names) {
        const kept = new RegExp(`^${third.includes(name) ? 30 : 10} global Lines`);
        const [global, ...others] = largeRoots(file, "--at", name);
        assert.match(global, kept);
        assert.deepEqual(others, name.startsWith(at("direct")) ? ["7 c-root arguments_of_the_call"] : []);
      }
    });

    test("arguments survive the collections of another domain", () => {
      const lines = ofOCaml.flatMap((line) => [line, `${line}@2`, `${line}@3`]);
      const { names, stderr } = record([...lines, at("external")], ["collect"]);
      assert.deepEqual(names.filter((name) => name !== at("external")).sort(), lines.sort());
      assert.match(stderr, compiler.hasDomains ? /passing over a call of a C function/ : /^$/);
    });

    test("a function's name stops at a call that it makes", () => {
      const { file, stderr, names } = record(["Lines.step@3"]);
      assert.deepEqual([stderr, names], ["", ["Lines.step@3"]]);
      assert.match(largeRoots(file).join(), /^20 \w+ Lines\.kept[^,]*$/);
    });

    test("places lists the lines that can be stopped at", () => {
      const listed = (within) => holdfastJson(["places", program, within]).places;
      const lines = listed("lines.ml").map(({ file, line }) => `${basename(file)}:${line}`);
      for (const line of [...ofOCaml, ...withUnknownArguments, at("never")]) assert.ok(lines.includes(line), line);
      assert.ok(!lines.includes(at("none")));
      assert.deepEqual(listed("Lines"), listed("lines.ml"));
      assert.match(holdfast(["places", program]).stdout, new RegExp(`^ +${lines.length} +\\S*lines\\.ml$`, "m"));
      assertRefused(["places", program, "line.ml"], 1, /no line to stop at in line\.ml; did you mean lines\.ml\?/);
    });

    test("the program does not start if no place can give a snapshot", () => {
      const directory = temporaryDirectory();
      const run = (place) => ["run", "-o", join(directory, "never.holdfast"), "--snapshot", place, "--", program];
      assertRefused(run(at("none")), 2, /that line has no call to stop at .* the nearest lines that have one: \d+/);
      assertRefused(run("line.ml:3"), 2, /no such file.*did you mean lines\.ml\?/);
      assertRefused(run("Lines.stepp"), 2, /no such function.*did you mean Lines\.step\?/);
      assert.deepEqual(readdirSync(directory), []);
    });

    test("a line without a call lists the nearest ones, and one that is not reached is reported", () => {
      const { stderr, names } = record([at("none"), at("never"), "absent.ml:1", `/some/folder/${at("direct")}`]);
      const nearest = ["applied", "local", "external", "printed"].map((comment) => at(comment).split(":")[1]);
      assert.match(stderr, new RegExp(`${at("none")}: that line has no call.* have one: ${nearest.join(", ")}, `));
      assert.match(stderr, new RegExp(`no snapshot at ${at("never")}: no call there was reached`));
      assert.match(stderr, /no snapshot at absent\.ml:1: .* compiled with -g/);
      assert.deepEqual(names, [`/some/folder/${at("direct")}`]);
    });
  });
}

test("a file that the program lacks is left to the programs that it can start", () => {
  const [compiler] = compilers;
  const worker = build(compiler, ["lines.ml"]);
  const starter = compile(compiler, { sources: { "starter.ml": "exit (Sys.command Sys.argv.(1))" } });
  const file = join(temporaryDirectory(), "started.holdfast");
  const flags = ["run", "-q", "-o", file, "--snapshot", at("direct"), "--"];
  const { status, stderr } = holdfast([...flags, starter, worker]);
  assert.equal(status, 0, stderr);
  assert.match(stderr, /^[^\n]*no such file.*only a program that it starts can have it\n$/);
  assert.deepEqual(
    holdfastJson(["info", file]).snapshots.map(({ name }) => name),
    [at("direct")],
  );
  assertRefused(
    [...flags, compile(compiler, { sources: { "alone.ml": "print_int 1" } })],
    2,
    /the program has no such file/,
  );
});

test("a malformed line is refused", () => {
  for (const line of ["a.ml:", ":3", "a.ml:0", "a.ml:x", "a.ml:3@0", "a.ml:3@"]) {
    assertRefused(["run", "--snapshot", line, "--", "true"], 2, /is not a line; give one such as parser\.ml:120/);
  }
});
