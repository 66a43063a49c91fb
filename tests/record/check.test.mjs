// Budgets on real programs: the dune rule of docs/check.md as it stands there, and checks that must not pass.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { assertRefused, binary, holdfast, holdfastJson } from "../support/command.mjs";
import { compile, compilers, root, temporaryDirectory } from "../support/ocaml.mjs";
import { recorded } from "./recording/support.mjs";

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

const [compiler] = compilers;
const SHOP = `
  module Session = struct
    type t = { id : int; name : string; data : bytes; visits : int; hits : int; misses : int; age : int }
    type never = { unused : string }
    let[@inline never] touch id = { id; name = ""; data = Bytes.create 1000; visits = id; hits = id; misses = id; age = id }
  end
  let sessions : (int, Session.t) Hashtbl.t = Hashtbl.create 16
  let table : (int, string) Hashtbl.t = Hashtbl.create 16
  let add = Sys.opaque_identity Hashtbl.replace table
  let hidden : Obj.t list ref = ref []
  let[@inline never] count_arguments () = Array.length Sys.argv
  let count = count_arguments ()
  let[@inline never] main () =
    for key = 1 to 3000 do add key (String.make 1000 'x') done;
    Hashtbl.replace sessions 1 (Session.touch 1);
    if count > 1 then hidden := [ Obj.repr (Hashtbl.find sessions 1) ];
    Hashtbl.remove sessions 1
  let () = main ()`;
const build = (options) => compile(compiler, { sources: { "shop.ml": SHOP }, flags: ["-bin-annot"], ...options });
const typed = (commandLine, rate) =>
  recorded(commandLine, ["--rate", rate, "--snapshot", "exit"], { env: compiler.envWithTypeReader });
const report = (...args) => JSON.parse(holdfast(["check", ...args, "--json"]).stdout);

test("a type's name means that type, and a check fails unless it is sure that no block has it", () => {
  const program = build();
  const freed = typed([program], "1");
  const empty = ["--unreachable", "Session.t", "--unreachable", "Session.never", "--max-owned", "Shop.count=0"];
  const clean = report(freed, ...empty, "--max-retained", "Shop.count=0");
  assert.equal(clean.passed, true, JSON.stringify(clean));
  assertRefused(["check", freed, "--unreachable", "Sesion.t"], 1, /no root, type or function matches "Sesion.t"/);

  const [found] = report(typed([program, "hide"], "1"), "--unreachable", "Session.t").checks;
  assert.deepEqual([found.passed, found.bytes], [false, 64]);
  const unsampled = typed([program, "hide"], "0");
  for (const verdict of report(unsampled, "--unreachable", "Session.t", "--max-retained", "Session.t=100").checks) {
    assert.deepEqual([verdict.passed, verdict.bytes, verdict.exact], [false, 0, false]);
    assert.match(verdict.undecided, /blocks without a type.*--rate 1/);
  }
});

test("sharing does not hide a budget, and neither do missing names or samples", () => {
  const named = typed([build()], "1e-3");
  const shared = report(named, "--max-retained", "global:Shop.table=1MB");
  assert.match(shared.warnings.join(), /reaches 3\.\d+ MB, but shares it/);
  assert.equal(report(named, "--max-owned", "Shop.table=1MB").passed, false);
  const [bySite] = report(named, "--unreachable", "Bytes.make", "--from", "Shop.sessions").checks;
  assert.match(bySite.undecided, /only sampled blocks.*--rate 1/);

  // Even then, flambda's symbols name the values that come from calls.
  const nameless = recorded([build({ debug: false })], ["--snapshot", "exit"]);
  assertRefused(["check", nameless, "--max-retained", "Shop.hidden=1MB"], 1, /compile with -g/);
  for (const sides of [
    [named, nameless],
    [nameless, named],
  ]) {
    for (const by of ["root", "owner"]) {
      const { rows } = holdfastJson(["diff", ...sides, "--from", "exit", "--to", "exit", "--by", by]);
      assert.deepEqual(
        rows.filter((row) => Math.abs(row.delta_bytes) > 100_000),
        [],
      );
    }
  }
});

test("a snapshot below a peak that the samples show does not pass for it", () => {
  const main = `let[@inline never] spike () = ignore (Sys.opaque_identity (Bytes.create 100_000_000))
    let () = spike (); Gc.full_major (); Gc.full_major (); print_string "done"`;
  const program = compile(compiler, { sources: { "main.ml": main } });
  const { checks } = report(recorded([program]), "--max-peak", "20MB");
  assert.deepEqual([checks[0].passed, checks[0].exact], [false, false]);
});
