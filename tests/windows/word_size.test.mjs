// A 32-bit program's recording reads right in the 64-bit commands of both systems.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { compile, compilerFor, libraryCSources, root, runTool, temporaryDirectory } from "../support/ocaml.mjs";
import { assertSameAnswer } from "../support/windows.mjs";

const SOURCE = `
  let kept = ref []
  let keep () = kept := Array.make 999 0 :: !kept
  let () =
    for _ = 1 to 100 do keep () done;
    Holdfast.mark "full";
    kept := [];
    print_int Sys.word_size`;

// Bytecode is portable: the 64-bit compiler's is joined to a 32-bit build of the runtime and the recorder.
function compileFor32Bits() {
  const compiler = compilerFor("4.14");
  const runtime = runTool(join(root, "scripts/ocaml-32-bit"), []).trim();
  const { files, includes } = libraryCSources(compiler);
  const kernelHeaders = `-idirafter /usr/include/${runTool("gcc", ["-print-multiarch"]).trim()}`;
  const cc = ["/usr/bin/gcc", "-m32", kernelHeaders, "-D_GNU_SOURCE", `-I${runtime}`, ...includes, ...files].join(" ");
  const flags = ["-compat-32", "-noautolink", "-I", runtime, "-cc", cc];
  return compile(compiler, { sources: { "small.ml": SOURCE }, packages: ["holdfast"], bytecode: true, flags });
}

test("sizes are in the recorded program's words", () => {
  const file = join(temporaryDirectory(), "small.holdfast");
  assert.equal(runTool(compileFor32Bits(), [], { env: { HOLDFAST: file, HOLDFAST_RATE: "1" } }), "32");

  const answer = (...args) => JSON.parse(assertSameAnswer([args[0], file, ...args.slice(1), "--json"]).stdout);
  assert.equal(answer("info").allocations.word_size, 32);
  const [row] = answer("top", "--at", "full", "--size", "3000..").rows;
  assert.deepEqual([row.name, row.bytes], ["Small.keep", 100 * 1000 * 4]);
  assert.deepEqual(answer("top", "--at", "end", "--size", "3000..").rows, []);
});
