// Planted waste of each kind, beside sound structures of the same types.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { holdfastJson, holdfastText } from "../support/command.mjs";
import { compile, compilers } from "../support/ocaml.mjs";
import { recorded } from "./recording/support.mjs";

// Each binding is the next slot of the module.
const source = `
  let copies = Array.init 1000 (fun index -> "a secret of 23 letters" ^ string_of_int (index mod 4))
  let long_copies = Array.init 3 (fun _ -> String.make 7999 'x')
  let emptied = Array.init 2 (fun _ -> Buffer.create 100_000)
  let sparse : (int, int) Hashtbl.t = Hashtbl.create 65536
  let colliding : (int list, int) Hashtbl.t = Hashtbl.create 16
  let boxed = List.init 500 (fun index -> (index, float (Sys.opaque_identity index)))
  let sound =
    let table = Hashtbl.create 16 and buffer = Buffer.create 16 in
    for key = 1 to 5000 do Hashtbl.replace table key (string_of_int (key + 1_000_000)); Buffer.add_char buffer 'y' done;
    let nearly = Array.init 2 (fun index -> String.init 9000 (fun at -> if at = 100 + index then 'a' else 'b')) in
    (table, buffer, nearly, Array.init 500 float, (100, Array.make 1024 0, 0, 16))
  let shadowing : (string * int, string) Hashtbl.t = Hashtbl.create 16
  let () =
    Array.iter (fun buffer -> Buffer.add_string buffer "0123456789") emptied;
    for key = 1 to 100 do Hashtbl.add sparse key key done;
    (* Hashtbl.hash stops after ten numbers. *)
    for last = 1 to 1000 do Hashtbl.add colliding (List.init 10 Fun.id @ [ last ]) last done;
    let shared = String.make 3999 's' in
    Hashtbl.add shadowing ("kept", 0) shared;
    for version = 1 to 5000 do
      let text = if version = 1 then shared else String.make 999 (if version < 5000 then 'o' else 'n') in
      Hashtbl.add shadowing (String.make (3 + version mod 2) 'k', version mod 2) text
    done`;

for (const compiler of compilers) {
  test(`each kind of waste is found with its exact bytes, and nothing sound is, on ${compiler.version}`, () => {
    const file = recorded([compile(compiler, { sources: { "main.ml": source } })], ["--snapshot", "exit"]);
    const waste = holdfastJson(["waste", file, "--limit", "all"]);
    assert.deepEqual(
      waste.rows
        .filter(({ root }) => root.name.startsWith("Main"))
        .map(({ root, kind, count, bytes }) => [root.name, kind, count, bytes]),
      [
        // Each has a cell, a pair and its string, and but for one a value of its own. The two newest are not shadowed.
        ["Main.shadowing", "shadowed-binding", 4998, 4998 * (32 + 24 + 16) + 4997 * 1008],
        ["Main.sparse", "sparse-hashtbl", 1, (65536 - 100) * 8],
        ["Main.emptied", "oversized-buffer", 2, 2 * (100_000 - 10)],
        ["Main.copies", "duplicate-string", 996, 996 * 32],
        ["Main.long_copies", "duplicate-string", 2, 2 * 8008],
        ["Main.boxed", "boxed-float", 500, 500 * 16],
        ["Main.colliding", "degenerate-hashtbl", 1, 511 * 8],
      ],
    );
    const twice = holdfastJson(["waste", file, file, "--limit", "all"]);
    const figures = (factor) => (row) => [row.root.name, row.kind, factor * row.count, factor * row.bytes];
    assert.deepEqual(twice.rows.slice(0, 5).map(figures(1)), waste.rows.slice(0, 5).map(figures(2)));
    assert.deepEqual([twice.files, twice.wasted_bytes], [2, 2 * waste.wasted_bytes]);
    const first = holdfastJson(["waste", file, "--limit", "1"]);
    assert.equal(first.rows[0].bytes + first.rest.bytes, waste.wasted_bytes);
    assert.match(
      holdfastText(["waste", file]),
      /sparse Hashtbls +523 kB +1 +Main\.sparse \(global, main\.ml:5\)[\s\S]*Hashtbl\.reset/,
    );
    assert.ok(!readFileSync(file).includes("secret"));
  });
}
