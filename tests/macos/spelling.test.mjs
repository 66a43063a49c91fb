// From OCaml 5.4, a symbol on macOS has $ where one on Linux has a dot, and $$ before an escaped character.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { holdfast, holdfastJson } from "../support/command.mjs";
import { llvm } from "../support/macho.mjs";
import { compile, compilerFor, runTool } from "../support/ocaml.mjs";

const SOURCE = `
  let[@inline never] ( >>= ) bytes next = Sys.opaque_identity (fun () -> next (Bytes.length bytes))
  let[@inline never] face' bytes = Sys.opaque_identity (fun () -> Bytes.length bytes)
  let added = Bytes.create 3_000_000 >>= Fun.id
  let decade = face' (Bytes.create 2_000_000)
  let table = Hashtbl.create 100_000
  let () = Hashtbl.add table 1 (added () + decade ())`;

function namesIn(program) {
  const file = `${program}.holdfast`;
  const { status, stderr } = holdfast(["run", "-q", "--seed", "1", "--snapshot", "exit", "-o", file, "--", program]);
  assert.equal(status, 0, stderr);
  const rows = (by) => holdfastJson(["heap", file, "--by", by, "--limit", "all"]).rows;
  return ["root", "type", "site"].map((by) =>
    rows(by)
      .map(({ name }) => name)
      .sort(),
  );
}

test("a snapshot has the same names when the symbols are spelt as on macOS", () => {
  // Without debug information, only the symbols give names.
  const program = compile(compilerFor("5.3"), { sources: { "main.ml": SOURCE }, debug: false });
  const symbols = new Set(llvm("llvm-nm", ["--just-symbol-name", program]).match(/^caml\w+\..*$/gm));
  const respelt = (symbol) => symbol.replace(/[$.]/g, (mark) => (mark === "." ? "$" : "$$"));
  writeFileSync(`${program}.txt`, [...symbols].map((symbol) => `${symbol} ${respelt(symbol)}\n`).join(""));
  runTool("objcopy", [`--redefine-syms=${program}.txt`, program, `${program}.macos`]);
  assert.match(llvm("llvm-nm", [`${program}.macos`]), /camlMain\$\$\$3e\$\$3e\$\$3d_\d+/);

  const expected = namesIn(program);
  assert.match(expected.flat().join(), /Main\.\(fun\)/);
  assert.deepEqual(namesIn(`${program}.macos`), expected);
});
