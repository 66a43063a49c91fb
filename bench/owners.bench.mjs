// Owners beside roots, on heaps where sharing makes them work: the compiler's own, and thousands of globals over one
// pool of terms. snapshot.bench.mjs has the same for large heaps without sharing.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { compile, compilers } from "../tests/support/ocaml.mjs";
import { bestOf, holdfastBinary, measure, printResults, temporaryDirectory } from "./measure.mjs";

const directory = temporaryDirectory();

function compared(name, commandLine) {
  const file = join(temporaryDirectory(), "owners.holdfast");
  measure(holdfastBinary, ["run", "-q", "-o", file, "--", ...commandLine], { cwd: directory });
  const [ours, peer] = ["owner", "root"].map((by) => bestOf(3, holdfastBinary, ["heap", file, "--by", by, "--json"]));
  return [
    { name: `${name}: heap --by owner / --by root`, ours: ours.cpuSeconds, peer: peer.cpuSeconds, atMost: 1.5 },
    { name: `${name}: their memory`, ours: ours.peakBytes, peer: peer.peakBytes, unit: "bytes", atMost: 1.5 },
  ];
}

const globals = Array.from({ length: 2000 }, (_, index) => `let table${index} = Terms.table ()`).join("\n");
const sharing = compile(compilers[0], {
  sources: {
    "terms.ml": `
      type term = Leaf of int | Pair of term * term
      let pool = Array.init 200_000 (fun index -> Leaf index)
      let rec term depth =
        if depth = 0 then pool.(Random.int (1 + Random.int (Array.length pool)))
        else Pair (term (depth - 1), term (depth - 1))
      let table () = List.init 100 (fun _ -> term 3)`,
    "main.ml": globals,
  },
});

const source = join(directory, "long.ml");
const functions = Array.from({ length: 3000 }, (_, index) => `let f${index} x = List.map (fun y -> (x, y + ${index}))`);
writeFileSync(source, functions.join("\n"));

printResults("Owners", [
  ...compared("ocamlopt", ["ocamlopt.opt", "-stop-after", "typing", "-c", source]),
  ...compared("2,000 globals that share terms", [sharing]),
]);
