// Checks an installation on any system: links examples/leak.ml with the installed library, and records it.
//
//     node tests/install/linked_leak.mjs PATH/TO/holdfast
import assert from "node:assert/strict";
import { copyFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { root, runTool, temporaryDirectory } from "../support/ocaml.mjs";

const cwd = temporaryDirectory();
const holdfast = (...args) => runTool(resolve(process.argv[2]), args, { cwd });
const firstRow = (...args) => JSON.parse(holdfast(...args, "leak.holdfast", "--json")).rows[0];

copyFileSync(join(root, "examples/leak.ml"), join(cwd, "leak.ml"));
writeFileSync(join(cwd, "dune-project"), "(lang dune 2.9)\n");
writeFileSync(join(cwd, "dune"), "(executable (name leak) (libraries holdfast))\n");
runTool("dune", ["build", "--root=.", "@check", "./leak.exe"], { cwd });
holdfast("run", "--snapshot", "exit", "--", join(cwd, "_build/default/leak.exe"));

assert.equal(firstRow("top", "--at", "peak", "--hide", "Stdlib").name, "Dune__exe__Leak.login");
if (process.platform !== "darwin") {
  const { name, blocks } = firstRow("heap");
  assert.match(name, /^Leak\b/);
  console.log(`${name} holds ${blocks} blocks`);
}
