// The dune rule of docs/check.md, as it stands there.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { binary } from "../support/command.mjs";
import { compilers, root, temporaryDirectory } from "../support/ocaml.mjs";

const [, rules] = readFileSync(join(root, "docs/check.md"), "utf8").match(/```lisp\n([^`]*)```/);

test("dune test passes within the budget, and fails with the path once a global outgrows it", () => {
  const [{ env }] = compilers;
  const cwd = temporaryDirectory();
  writeFileSync(join(cwd, "dune-project"), "(lang dune 2.9)");
  writeFileSync(join(cwd, "dune"), `(executable (name server_test))\n${rules}`);
  const testKeeping = (words) => {
    const source = `let kept = ref [||]\nlet () = kept := Array.make ${words} 0; print_int (Array.length !kept)`;
    writeFileSync(join(cwd, "server_test.ml"), source);
    const options = { cwd, encoding: "utf8", env: { ...env, PATH: `${dirname(binary)}:${env.PATH}` } };
    return spawnSync("dune", ["test", "--root", "."], options);
  };
  const within = testKeeping(1_000_000);
  assert.equal(within.status, 0, within.stderr);
  const over = testKeeping(5_000_000);
  assert.equal(over.status, 1);
  assert.match(
    over.stderr + over.stdout,
    /FAILED .* 40\.\d MB, over the 20\.0 MB allowed[\s\S]*Server_test\.kept \(global, server_test\.ml:1\)/,
  );
});
