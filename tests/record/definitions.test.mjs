// The names and lines that the executable gives by itself, without build files.
import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { holdfastJson, holdfastText } from "../support/command.mjs";
import { compilers, placeSources, runTool, temporaryDirectory } from "../support/ocaml.mjs";
import { build, heap, largeRoots, lineOf } from "../support/outside.mjs";

const NAMES = {
  10: "called",
  11: "first_cell",
  12: "second_cell",
  13: "record",
  14: "captured",
  15: "chosen",
  16: "otherwise",
  17: "guarded",
  18: "left",
  19: "right",
  20: "unnamed",
  21: "one",
  22: "other",
  23: "Inner.member",
  24: "+.!",
};

// The frame table knows only the first variable of a pattern. Flambda takes a pair apart before it stores one.
const unknowable = (compiler) => (compiler.setting("flambda") === "true" ? [18, 19, 20] : [19, 20]);

/** The globals that have both a line and a name of their own, which flambda's local variables and submodules' blocks have not. */
function namedGlobals(file) {
  const roots = heap(file, "root").rows.flatMap((row) => row.roots);
  const named = roots.filter(
    ({ kind, name, detail }) => kind === "global" && detail && !/\]$|\(value\)$|\.[a-z_][^.]*\./.test(name),
  );
  return new Set(named.map(({ name, detail }) => `${detail} ${name.replace(" (shadowed)", "")}`));
}

for (const compiler of compilers) {
  describe(`OCaml ${compiler.version}`, () => {
    const directory = temporaryDirectory();
    const program = join(directory, "stripped.exe");
    const file = join(directory, "stripped.holdfast");
    copyFileSync(build(compiler, ["definitions.ml"]), program);
    runTool("strip", [program]);
    holdfastText(["run", "-q", "--snapshot", "exit", "-o", file, "--", program]);

    test("a stripped executable names its globals, and gives no wrong name", () => {
      const unknown = unknowable(compiler);
      const rows = largeRoots(file).map((row) => row.split(" "));
      for (const [size, name] of Object.entries(NAMES)) {
        const [, , found, place] = rows.find(([thousands]) => thousands === size);
        if (unknown.includes(Number(size))) assert.match(found, /^Definitions\[\d+\]$/);
        else
          assert.deepEqual(
            [found.replace(/\.(\(argument\)|hidden)$/, ""), place],
            [`Definitions.${name}`, lineOf("definitions.ml", size)],
          );
      }
    });

    test("a named global still answers to its slot", () => {
      const retained = (pattern) => holdfastJson(["why", file, pattern]).total_bytes;
      assert.ok(retained("Definitions\\.called") > 80_000);
      assert.equal(retained("Definitions\\[2\\]"), retained("Definitions\\.called"));
    });

    test("ocamlopt's own names agree with those of its build files", () => {
      const recording = join(directory, "ocamlopt.holdfast");
      const command = ["ocamlopt.opt", "-c", ...placeSources({ "small.ml": "let pair = Some (1, 2.)" }, directory)];
      const flags = ["-q", "--rate", "0", "--snapshot", "exit", "-o", recording];
      holdfastText(["run", ...flags, "--", ...command], { cwd: directory, env: compiler.env });
      const alone = [...namedGlobals(recording)];
      holdfastText(["names", recording], { env: compiler.envWithTypeReader });
      const built = namedGlobals(recording);
      assert.ok(alone.length > 100 && built.size > alone.length, `${alone.length} and ${built.size} names`);
      // With flambda the slot of `destroyed_at_raise = all_phys_regs` stands for both, and either name is right.
      const aliases = compiler.setting("flambda") === "true" ? ["Proc.all_phys_regs"] : [];
      assert.deepEqual(
        alone.filter((global) => !built.has(global)).map((global) => global.split(" ")[1]),
        aliases,
      );
    });

    test("closures that neither call nor allocate are told apart", () => {
      const rows = heap(file, "type").rows.filter((row) => /^closure Definitions\.add_/.test(row.name));
      assert.deepEqual(rows.map((row) => [row.name, row.blocks]).sort(), [
        ["closure Definitions.add_large.(fun)", 100],
        ["closure Definitions.add_small.(fun)", 100],
      ]);
      const paths = holdfastText(["why", file, "closure Definitions\\.add_"]);
      for (const kind of ["small", "large"]) assert.ok(paths.includes(lineOf("definitions.ml", kind)), paths);
    });
  });
}
