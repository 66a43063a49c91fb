// The first release gave all forks, and all domains of one slot, the same random numbers. Its recordings say so today.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { holdfastJson } from "../support/command.mjs";
import { compile, compilerFor, runTool, temporaryDirectory } from "../support/ocaml.mjs";
import { releases } from "./releases.mjs";

const WORK = "let work () = ignore (Sys.opaque_identity (List.init 100_000 Fun.id))";

function warningsOf(version, main) {
  const program = compile(compilerFor(version), { sources: { "main.ml": `${WORK}\n${main}` }, packages: ["unix"] });
  const file = join(temporaryDirectory(), "old.holdfast");
  runTool(releases[0].binary, ["run", "-q", "--snapshot", "none", "-o", file, "--", program]);
  return holdfastJson(["top", file]).warnings.join();
}

test("an old recording of workers is read with a warning, and one of a single process without", () => {
  const forks = "let () = let pid = Unix.fork () in work (); if pid > 0 then ignore (Unix.wait ())";
  const domains = "let () = for _ = 1 to 10 do Domain.join (Domain.spawn work) done";
  assert.match(warningsOf("4.13", forks), /all processes the same random numbers/);
  assert.match(warningsOf("5.3", domains), /domains that ran one after another the same random numbers/);
  assert.equal(warningsOf("4.13", "let () = work ()"), "");
});
