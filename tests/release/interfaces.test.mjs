// What each release offered by name is still offered: commands, flags, variables, library functions and packages.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { binary } from "../support/command.mjs";
import { compilerFor, placeSources, root, runTool, temporaryDirectory } from "../support/ocaml.mjs";
import { parts } from "./cases.mjs";
import { Comparison, differences } from "./compare.mjs";
import { inputsOf } from "./inputs.mjs";
import { NAMES, RUNS, SNAPSHOTS } from "./recorder_cases.mjs";
import { releases } from "./releases.mjs";
import { visitsFor } from "./requests.mjs";

const compiler = compilerFor("4.13");
const captures = (text, pattern) => [...text.matchAll(pattern)].flatMap((match) => match.slice(1).filter(Boolean));
const asKeys = (names) => Object.fromEntries(names.map((name) => [name, true]));

/** Each command's flags, from the help. */
function flagsByCommand(program) {
  const commands = captures(runTool(program, ["--help"]).split("Examples:")[0], /^ {2}([a-z]+) {2}/gm);
  const flagsOf = (command) => captures(runTool(program, [command, "--help"]), /^ {2}(?:(-\w), )?(--[a-z-]+)/gm);
  return Object.fromEntries(commands.map((command) => [command, asKeys(flagsOf(command))]));
}

function variablesIn(build) {
  const programs = readdirSync(build).filter((name) => /^holdfast(-\w+\.so)?$/.test(name));
  const contents = programs.map((name) => readFileSync(join(build, name), "latin1")).join("");
  return asKeys(captures(contents, /(HOLDFAST[A-Z_]*)\0/g));
}

/** The packages that users name by their path in the repository, and what each offers. */
function packagesIn(tree) {
  const read = (path) => (existsSync(join(tree, path)) ? readFileSync(join(tree, path), "utf8") : "");
  const haskell = read("recorder/ghc/src/Holdfast.hs");
  const exported = haskell.match(/^module Holdfast\s*\(([^)]*)\)/m)?.[1].match(/\w+/g) ?? [];
  return {
    opam: asKeys(["holdfast.opam", "opam/holdfast-lwt.opam", "recorder/ocaml/lwt/dune-project"].filter(read)),
    cabal: asKeys(captures(read("recorder/ghc/holdfast.cabal"), /^(?:name:| +exposed-modules:) +(\S+)/gm)),
    haskell: Object.fromEntries(exported.map((name) => [name, haskell.match(new RegExp(`^${name} :: .*`, "m"))?.[0]])),
  };
}

function installedIn(libraries) {
  const meta = readFileSync(join(libraries, "holdfast/META"), "utf8");
  return {
    packages: asKeys(captures(meta, /^package "(\w+)"/gm)),
    programs: asKeys(readdirSync(`${libraries}/../bin`)),
  };
}

for (const release of releases) {
  test(`interfaces: all that ${release.commit} names is still there`, (context) => {
    const comparison = new Comparison(release, "interfaces");
    comparison.add("flags", flagsByCommand(release.binary), flagsByCommand(binary));
    comparison.add("variables", variablesIn(join(release.binary, "..")), variablesIn(join(binary, "..")));
    comparison.add("packages", packagesIn(release.directory), packagesIn(root));
    assert.ok(existsSync(release.recordings), "recording installs the release's libraries");
    comparison.add("installed", installedIn(`${release.directory}-ocaml/lib`), installedIn(compiler.libraries));
    comparison.finish(context);
  });

  test(`the OCaml libraries have the signatures of ${release.commit}`, () => {
    const libraries = [
      ["holdfast", "Holdfast", "recorder/ocaml/holdfast.mli"],
      ["holdfast.memtrace", "Memtrace", "recorder/ocaml/memtrace/memtrace.mli"],
    ];
    for (const [library, module, path] of libraries) {
      const cwd = temporaryDirectory();
      const signature = readFileSync(join(release.directory, path), "utf8");
      placeSources({ "old.ml": `module _ : sig\n${signature}\nend = ${module}` }, cwd);
      compiler.run("ocamlfind", ["ocamlc", "-package", library, "-c", "old.ml"], {
        cwd,
        env: compiler.envWithLibraries,
      });
      assert.ok(existsSync(join(cwd, "old.cmo")));
    }
  });

  test(`every flag and export format in the help of ${release.commit} is compared`, async () => {
    const { all } = await inputsOf(release);
    const views = visitsFor(all).map(({ args }) => `view ${args.join(" ")} --no-open`);
    const lines = [...Object.values(parts).flatMap((part) => part(all)), ...views, ...RUNS, ...SNAPSHOTS, ...NAMES];
    const used = {};
    for (const [command, ...args] of lines.map((line) => line.split(" "))) {
      used[command] = Object.assign(used[command] ?? {}, asKeys(args));
    }
    const declared = flagsByCommand(release.binary);
    const formats = captures(runTool(release.binary, ["export", "--help"]).split("Options:")[0], /^ {2}([a-z]+) {2}/gm);
    assert.ok(declared.top["--by"] && formats.includes("pprof"));
    Object.assign(declared.export, asKeys(formats));
    assert.deepEqual(
      differences(declared, used).map(({ at }) => at),
      [],
    );
  });
}

test("a gained key agrees; a lost key, a changed value and a stale correction do not", (context) => {
  const outcome = (today, listed = []) => {
    const comparison = new Comparison({ commit: "old" }, "part", listed);
    comparison.add("case", { rows: [{ bytes: 1 }] }, today);
    return () => comparison.finish(context);
  };
  const correction = { releases: ["old"], part: "part", cases: /case/, at: /bytes$/, reason: "it was one short" };
  outcome({ rows: [{ bytes: 1, blocks: 2 }] })();
  outcome({ rows: [{ bytes: 2 }] }, [correction])();
  assert.throws(outcome({ rows: [{ bytes: 2 }] }), /rows\[0\]\.bytes/);
  assert.throws(outcome({ rows: [{}] }), /rows\[0\]\.bytes/);
  assert.throws(outcome({ rows: [] }, [correction]), /1 of 1 cases differ/);
  if (!process.env.HOLDFAST_CASES) assert.throws(outcome({ rows: [{ bytes: 1 }] }, [correction]), /one short/);
});
