// Snapshots in V8's format, with the dominators that memlab finds for itself.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { holdfastJson, holdfastText } from "../support/command.mjs";
import { exported, heapBy, SHOP, sumsByName } from "../support/exports.mjs";
import { compile, compilerFor, temporaryDirectory } from "../support/ocaml.mjs";
import { npmPath } from "./consumers.mjs";

// memlab makes its working directories when it is loaded.
process.env.TMPDIR = temporaryDirectory();
const require = createRequire(import.meta.url);
require(npmPath("@memlab/core")).config.muteConsole = true;
const { getFullHeapFromFile } = require(npmPath("@memlab/heap-analysis"));

async function assertSameSizes(input, flags = []) {
  const heap = await getFullHeapFromFile(exported(input, "heapsnapshot", flags));
  const program = heap.nodes.get(0);
  const ours = ["bytes", "outside_bytes"].map((key) => heapBy(key, input, flags, (row) => row.kind !== "shared"));
  assert.deepEqual(
    sumsByName(program.references.map(({ toNode }) => [toNode.name, toNode.retainedSize])),
    sumsByName(ours.flatMap(Object.entries)),
  );

  const byType = holdfastJson(["heap", input, "--by", "type", "--limit", "all", ...flags]);
  const blocks = [];
  heap.nodes.forEach((node) => {
    blocks.push([node.name, node.self_size]);
  });
  assert.deepEqual(sumsByName(blocks), sumsByName(byType.rows.map((row) => [row.name, row.bytes + row.outside_bytes])));
  assert.equal(program.retainedSize, byType.total_bytes + byType.total_outside_bytes);
  return heap;
}

test("memlab's retained sizes are ours, with shared blocks, outside buffers and a recursive function's frames", async () => {
  await assertSameSizes(SHOP);
  await assertSameSizes(SHOP, ["--at", "day#1"]);
});

test("a weak pointer is an edge that retains nothing, and edges know their fields", async () => {
  const source = `
    type named = { count : int; payload : Bytes.t }
    let weak = Weak.create 1
    let named = { count = 1; payload = Bytes.create 70000 }
    let pair = (Sys.opaque_identity 1, named.payload)
    let long = List.init 20000 string_of_int
    let () = Weak.set weak 0 (Some named.payload)`;
  const compiler = compilerFor("4.14");
  const program = compile(compiler, { sources: { "held.ml": source }, flags: ["-bin-annot"] });
  const recording = join(temporaryDirectory(), "held.holdfast");
  holdfastText(["run", "--snapshot", "exit", "-o", recording, "--", program], { env: compiler.envWithTypeReader });

  const heap = await assertSameSizes(recording);
  let referrers;
  heap.nodes.forEach((node) => {
    if (node.self_size === 70016) referrers = node.referrers.map((edge) => `${edge.type} ${edge.name_or_index}`);
  });
  assert.deepEqual(referrers.sort(), ["element 1", "property payload", "weak weak"]);
});
