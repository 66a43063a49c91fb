// Large programs that we did not write or build record as Debian ships them, stripped, and do what they always do.
import assert from "node:assert/strict";
import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { holdfastJson } from "../support/command.mjs";
import { compile, compilers, temporaryDirectory } from "../support/ocaml.mjs";
import { info, MB, record, runAlone, top } from "./recording/support.mjs";

const [compiler] = compilers;

/** Runs a command plainly and then recorded, and gives the recording once both have said and written the same. */
function recordUnchanged(commandLine, cwd, product) {
  const outcome = ({ status, stdout, stderr }) => {
    const written = readFileSync(join(cwd, product));
    rmSync(join(cwd, product));
    return { status, stdout, stderr, written };
  };
  const plain = outcome(runAlone(commandLine, {}, { cwd }));
  assert.equal(plain.status, 0, plain.stderr);
  const result = record(commandLine, [], { cwd });
  assert.deepEqual(outcome(result), plain);

  const { processes, warnings } = info(result.file);
  assert.deepEqual([processes.at(-1).runtime, warnings], [`OCaml ${compiler.version}`, []]);
  return result.file;
}

function assertExplained(file, { holder, allocator }) {
  const heap = holdfastJson(["heap", file, "--limit", "10"]);
  assert.ok(heap.total_bytes > 5 * MB, `${heap.total_bytes}`);
  assert.match(heap.rows.map((row) => row.name).join("\n"), holder);
  const functions = top(file).rows.slice(0, 20);
  assert.match(functions.map((row) => row.name).join("\n"), allocator);
}

test("coqc", () => {
  const cwd = temporaryDirectory();
  const proof = "Lemma sum_zero : forall n : nat, n + 0 = n.\nProof. induction n; simpl; congruence. Qed.\n";
  writeFileSync(join(cwd, "sums.v"), `${proof}Check sum_zero.\n`);
  const file = recordUnchanged(["coqc", "-q", "sums.v"], cwd, "sums.vo");
  assertExplained(file, { holder: /\b(Global|Lib|Nametab|Procq)\b/, allocator: /\b(Gramlib|Names|Nametab|Int)\w*\./ });
});

test("js_of_ocaml", () => {
  const cwd = temporaryDirectory();
  const sources = { "hello.ml": 'let () = Format.printf "%d@." (Hashtbl.hash "hello")' };
  const object = compile(compiler, { sources, bytecode: true, flags: ["-linkall"] });
  copyFileSync(object, join(cwd, "hello.byte"));
  const file = recordUnchanged(["js_of_ocaml", "hello.byte", "-o", "hello.js"], cwd, "hello.js");
  assertExplained(file, { holder: /Js_of_ocaml_compiler/, allocator: /Js_of_ocaml_compiler/ });
});
