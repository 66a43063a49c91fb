// holdfast.exe run --snapshot FILE.ml:LINE, and holdfast.exe places.
import assert from "node:assert/strict";
import { basename } from "node:path";
import { describe, test } from "node:test";
import { assertRefused, holdfastJson } from "../support/command.mjs";
import { temporaryDirectory } from "../support/ocaml.mjs";
import { build, largeRoots, lineOf } from "../support/outside.mjs";
import { recordOnWindows, WITHOUT_SYMBOLS, windowsCompilers, wine } from "../support/windows.mjs";

const at = (comment) => lineOf("lines.ml", comment);
const ofOCaml = ["direct", "closure", "applied"].map(at);
const stoppable = [...ofOCaml, ...["local", "external", "printed"].map(at)];

for (const compiler of windowsCompilers) {
  for (const [way, flags] of Object.entries({ "with symbols": [], stripped: WITHOUT_SYMBOLS.stripped })) {
    describe(`OCaml ${compiler.version}, ${way}`, () => {
      const program = build(compiler, ["lines.ml"], ["holdfast"], "outside", flags);
      const expected = wine(program).stdout;

      function record(lines, args = []) {
        const places = lines.flatMap((line) => ["--snapshot", line]);
        const { file, stdout, stderr } = recordOnWindows([program, ...args], ["-q", ...places]);
        assert.equal(stdout, expected);
        return { file, stderr, names: holdfastJson(["info", file]).snapshots.map(({ name }) => name) };
      }

      test("each kind of call gives one snapshot, the first or the Nth time", () => {
        const third = stoppable.map((line) => `${line}@3`);
        const { file, stderr, names } = record([...third, ...stoppable]);
        assert.deepEqual([stderr, names], ["", [...stoppable, ...third]]);
        for (const name of names) {
          const [global, ...others] = largeRoots(file, "--at", name);
          assert.match(global, new RegExp(`^${third.includes(name) ? 30 : 10} global Lines\\.kept`));
          assert.match(others.join(), name.startsWith(at("direct")) ? /^7 \S+ CAMLlocal[^,]*$/ : /^$/);
        }
      });

      test("arguments survive the collections of another thread or domain", () => {
        const lines = ofOCaml.flatMap((line) => [line, `${line}@2`, `${line}@3`]);
        assert.deepEqual(record(lines, ["collect"]).names.sort(), lines.sort());
      });

      test("a place may be a function, or a path with backslashes", () => {
        const places = [`C:\\some folder\\${at("direct")}`, "Lines.step@3"];
        assert.deepEqual(record(places).names, places);
      });

      test("places lists the lines that can be stopped at, and run refuses others", () => {
        const { places } = holdfastJson(["places", program, "lines.ml"]);
        const lines = places.map(({ file, line }) => `${basename(file)}:${line}`);
        for (const line of [...stoppable, at("never")]) assert.ok(lines.includes(line), line);
        assert.ok(!lines.includes(at("none")));

        const refuse = (place, message) =>
          assertRefused(["run", "--snapshot", place, "--", program], 2, message, { cwd: temporaryDirectory() });
        refuse(at("none"), /that line has no call to stop at .* the nearest lines that have one: \d+/);
        refuse("line.ml:3", /no such file.*did you mean lines\.ml\?/);
      });
    });
  }
}

test("places refuses what is no 64-bit OCaml program", () => {
  assertRefused(["places", import.meta.filename], 1, /lines\.test\.mjs: it is not a Windows executable/);
  assertRefused(["places", "absent.exe"], 1, /absent\.exe/);
});
