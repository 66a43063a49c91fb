// Today's recorders against each release's. No two runs are alike, so they are compared on what must not vary, and the
// release reads both recordings: that also shows that an old command opens a new file.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { binary } from "../support/command.mjs";
import { compile, compilerFor, runTool, temporaryDirectory } from "../support/ocaml.mjs";
import { Comparison, isWanted } from "./compare.mjs";
import { NAMES, RUNS, SNAPSHOTS, VARIABLES } from "./recorder_cases.mjs";
import { releases } from "./releases.mjs";

const compiler = compilerFor("4.13");
const WAITING = `let kept = List.init 5000 (fun index -> Bytes.make (index mod 90) 'x')
  let () = print_endline "ready"; ignore (input_line stdin); ignore (Sys.opaque_identity kept)`;

function lastingFacts(release, cwd) {
  if (!existsSync(join(cwd, "out.holdfast"))) return null;
  const read = (...args) => JSON.parse(runTool(release.binary, [...args, "out.holdfast", "--json"], { cwd }));
  const { processes, marks, snapshots, allocations, timeline, warnings } = read("info");
  const exact = snapshots.findLast(({ name }) => name !== "peak");
  const rows = exact ? read("heap", "--at", exact.moment, "--limit", "2").rows.filter((row) => !row.rest) : [];
  return {
    runtimes: processes.map(({ runtime }) => runtime),
    moments: [...new Set([...marks, ...snapshots].map(({ name }) => name))],
    rate: allocations?.sample_rate ?? null,
    hasTimeline: timeline !== undefined,
    largestRoots: rows.map(({ name, kind, bytes, blocks }) => ({ name, kind, bytes, blocks })),
    warnings,
  };
}

function workplace(release) {
  const cwd = temporaryDirectory();
  symlinkSync(join(release.recordings, "programs"), join(cwd, "sources"));
  return cwd;
}

function outcome(release, [program, ...args], env, cwd = workplace(release)) {
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, env, encoding: "utf8" });
  return {
    status,
    stdout,
    speaks: stderr !== "",
    hint: stderr.match(/^Next: .*/m)?.[0] ?? null,
    recording: lastingFacts(release, cwd),
  };
}

const words = (line, meanings = {}) => line.split(" ").map((word) => meanings[word] ?? word);

for (const release of releases) {
  test(`recording: as in ${release.commit}`, async (context) => {
    const comparison = new Comparison(release, "recording");
    const named = join(release.recordings, "programs/named.exe");
    const old = {
      binary: release.binary,
      env: { ...compiler.env, PATH: `${release.directory}-ocaml/bin:${compiler.env.PATH}` },
      linked: join(release.recordings, "programs/phases.exe"),
    };
    const linked = compile(compiler, { sources: ["tests/release/phases.ml"], packages: ["unix", "holdfast"] });
    const today = { binary, env: compiler.envWithTypeReader, linked };
    const compare = (label, attempt) => isWanted(label) && comparison.add(label, attempt(old), attempt(today));

    for (const line of RUNS) {
      compare(line, (side) => outcome(release, [side.binary, ...words(line, { PROGRAM: named })], side.env));
    }
    for (const variables of VARIABLES) {
      const env = { ...compiler.env, HOLDFAST: "out.holdfast", ...variables };
      compare(`linked with ${JSON.stringify(variables)}`, (side) => outcome(release, [side.linked], env));
    }
    for (const line of NAMES) {
      compare(line, (side) => {
        const cwd = workplace(release);
        runTool(release.binary, words(RUNS[1], { PROGRAM: named }), { cwd, env: compiler.env });
        return outcome(release, [side.binary, ...words(line)], side.env, cwd);
      });
    }

    const program = compile(compiler, { sources: { "waiting.ml": WAITING } });
    const child = spawn(program);
    context.after(() => child.kill());
    await once(child.stdout, "data");
    const meanings = { PROGRAM: program, PID: `${child.pid}`, CORE: join(temporaryDirectory(), "core") };
    runTool("gdb", ["-nx", "-batch", "-readnever", "-p", meanings.PID, "-ex", `gcore ${meanings.CORE}`]);
    for (const line of SNAPSHOTS) {
      compare(line, (side) => outcome(release, [side.binary, ...words(line, meanings)], compiler.env));
    }
    comparison.finish(context);
  });
}
