// A 32-bit program's recording reads right in the 64-bit commands of both systems.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { compilerFor, runTool, temporaryDirectory } from "../support/ocaml.mjs";
import { assertSameAnswer } from "../support/windows.mjs";
import { compileFor32Bits } from "../support/word_size.mjs";

const SOURCE = `
  let kept = ref []
  let keep () = kept := Array.make 999 0 :: !kept
  let () =
    for _ = 1 to 100 do keep () done;
    Holdfast.mark "full";
    kept := [];
    print_int Sys.word_size`;

test("sizes are in the recorded program's words", () => {
  const file = join(temporaryDirectory(), "small.holdfast");
  assert.equal(
    runTool(compileFor32Bits(compilerFor("4.14"), { "small.ml": SOURCE }), [], {
      env: { HOLDFAST: file, HOLDFAST_RATE: "1" },
    }),
    "32",
  );

  const answer = (...args) => JSON.parse(assertSameAnswer([args[0], file, ...args.slice(1), "--json"]).stdout);
  assert.equal(answer("info").allocations.word_size, 32);
  const [row] = answer("top", "--at", "full", "--size", "3000..").rows;
  assert.deepEqual([row.name, row.bytes], ["Small.keep", 100 * 1000 * 4]);
  assert.deepEqual(answer("top", "--at", "end", "--size", "3000..").rows, []);
});
