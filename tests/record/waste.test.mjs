// Planted waste of each kind, beside sound structures of the same types.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { holdfastJson, holdfastText } from "../support/command.mjs";
import { compile, compilers } from "../support/ocaml.mjs";
import { record, recorded } from "./recording/support.mjs";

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

const stringsSource = `
  let alike = Array.init 500 (fun index -> String.make 100 'x' ^ if index < 300 then "a" else "b")
  let undo = (Array.to_list alike, List.init 1000 (fun _ -> Sys.opaque_identity "\\027[" ^ "2J"))`;

const weakSource = `
  module Key = struct type t = string let equal = String.equal let hash = Hashtbl.hash end
  module Set = Weak.Make (Key) module Table = Ephemeron.K1.Make (Key)
  let array : string Weak.t = Weak.create 1000
  let numbers : int Weak.t = Weak.create 50
  let set = Set.create 16
  let table : int ref Table.t = Table.create 16
  let by_number : (int, string Weak.t) Hashtbl.t = Hashtbl.create 16
  let kept = Array.init 100 (fun index -> "kept " ^ string_of_int index)
  let[@inline never] fill () =
    let keys = Array.append kept (Array.init 700 (fun index -> "dying " ^ string_of_int index)) in
    Array.iteri (fun index key -> Weak.set array index (Some key); Set.add set key; Table.add table key (ref index)) keys;
    Weak.set array 999 (Some "a constant");
    for index = 0 to 19 do Weak.set numbers index (Some index); Hashtbl.add by_number (index mod 18) (Weak.create 3) done;
    ignore (Sys.opaque_identity keys)
  let () =
    fill ();
    Gc.full_major ();
    let _, _, slots, _, _, _ = Set.stats set in
    Printf.printf "%d %d %d %d" slots (Set.count set) (Table.length table) (Table.stats_alive table).num_bindings`;

const ownFindings = (kinds) =>
  kinds.flatMap(({ kind, findings }) =>
    findings.filter(({ owner }) => owner.name.startsWith("Main")).map((finding) => ({ kind, ...finding })),
  );

for (const compiler of compilers) {
  let built;
  const program = () => (built ??= compile(compiler, { sources: { "main.ml": source } }));

  test(`each kind of waste is found with its exact bytes, and nothing sound is, on ${compiler.version}`, () => {
    const file = recorded([program()], ["--snapshot", "exit"]);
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

  test(`each finding has its owner, its site and an example, on ${compiler.version}`, () => {
    const file = recorded([program()], ["--snapshot", "exit", "--rate", "1"]);
    const findings = ownFindings(holdfastJson(["waste", file, "--limit", "all"]).kinds);
    const lineOf = ({ site }) => Number(site.name.match(/main\.ml:(\d+)$/)[1]);
    const typeOf = ({ id }) => holdfastJson(["inspect", file, `@${id}`]).type.match(/Hashtbl|Buffer|string|float/)[0];
    assert.deepEqual(
      findings.map((found) => [found.kind, found.owner.name, found.count, lineOf(found), typeOf(found)]),
      [
        ["duplicate-string", "Main.copies", 996, 2, "string"],
        ["duplicate-string", "Main.long_copies", 2, 3, "string"],
        ["oversized-buffer", "Main.emptied", 2, 4, "Buffer"],
        ["sparse-hashtbl", "Main.sparse", 1, 5, "Hashtbl"],
        // Its buckets were made when it last grew.
        ["degenerate-hashtbl", "Main.colliding", 1, 18, "Hashtbl"],
        ["boxed-float", "Main.boxed", 500, 7, "float"],
        // Most of its bytes are in the values.
        ["shadowed-binding", "Main.shadowing", 4998, 22, "Hashtbl"],
      ],
    );
    assert.match(
      holdfastText(["waste", file]),
      /^ +Main\.sparse +main\.ml:5 +523 kB +@\d+ +Hashtbl\.create < .*main\.ml:5$/m,
    );

    const [summed] = ownFindings(holdfastJson(["waste", file, file]).kinds);
    assert.deepEqual([summed.count, summed.id, summed.site.samples], [2 * 996, null, 2 * findings[0].site.samples]);

    const unsampled = recorded([program()], ["--snapshot", "exit", "--rate", "0"]);
    assert.deepEqual(
      ownFindings(holdfastJson(["waste", unsampled]).kinds).map(({ site }) => site),
      findings.map(() => null),
    );
  });

  test(`duplicates are told apart past the start that is kept, and shared ones have an owner, on ${compiler.version}`, () => {
    const executable = compile(compiler, { sources: { "main.ml": stringsSource } });
    const [bare, full] = [[], ["--contents"]].map((flags) =>
      holdfastJson(["waste", recorded([executable], ["--snapshot", "exit", ...flags])]),
    );
    const figures = ({ strings }) => strings.slice(0, 3).map(({ count, bytes, length }) => [count, bytes, length]);
    assert.deepEqual(figures(full), [
      [299, 299 * 112, 101],
      [199, 199 * 112, 101],
      [999, 999 * 16, 4],
    ]);
    assert.deepEqual(
      full.strings.slice(1, 3).map(({ value }) => value),
      [`"${"x".repeat(64)}"... (101 bytes)`, '"\\027[2J"'],
    );
    assert.deepEqual(
      figures(bare),
      figures(full).map(([count, bytes]) => [count, bytes, null]),
    );
    assert.ok(bare.strings.every(({ value }) => value === null));
    assert.deepEqual([bare.rows[0].root.kind, bare.kinds[0].findings[0].owner.name], ["shared", "Main.alike"]);
  });

  test(`weak tables are as full as the standard library says, on ${compiler.version}`, () => {
    const run = record([compile(compiler, { sources: { "main.ml": weakSource } })], ["--snapshot", "exit"]);
    const [setSlots, setCount, bindings, aliveBindings] = run.stdout.split(" ").map(Number);
    assert.deepEqual([setCount, bindings, aliveBindings], [100, 800, 100]);
    const waste = holdfastJson(["waste", run.file]);
    assert.deepEqual(
      ownFindings(waste.weak_tables).map((found) => [
        found.kind,
        found.owner.name,
        found.slots,
        found.used_slots,
        found.bytes,
      ]),
      [
        ["weak-array", "Main.array", 1000, 101, 899 * 8],
        ["weak-array", "Main.by_number", 60, 0, 60 * 8],
        ["weak-array", "Main.numbers", 50, 20, 30 * 8],
        ["weak-set", "Main.set", setSlots, 100, (setSlots - 100) * 16],
        // A binding has a cell of three fields, and an ephemeron of a link, the data and a key.
        ["ephemeron-table", "Main.table", 800, 100, 700 * (32 + 32)],
      ],
    );
    assert.deepEqual(
      ownFindings(waste.kinds).map(({ kind, owner, count, bytes }) => [kind, owner.name, count, bytes]),
      [["shadowed-binding", "Main.by_number", 2, 2 * (32 + 48)]],
    );
    assert.ok(waste.wasted_bytes < 1000);
    assert.match(holdfastText(["waste", run.file]), /Main\.table +main\.ml:7 +44\.8 kB +100 of 800 +@\d+/);
  });
}
