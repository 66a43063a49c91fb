// The first screen of programs that are hard to explain, on one compiler.
import assert from "node:assert/strict";
import { copyFileSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { holdfast, holdfastJson, holdfastText } from "../support/command.mjs";
import { assertFits, assertNextAnswersAbout, unwrapped } from "../support/first_screen.mjs";
import { compile, compilers, root, temporaryDirectory } from "../support/ocaml.mjs";

// Debian's libraries serve only Debian's own compiler, and its 5.5 has none yet.
const compiler = compilers.find(
  (candidate) => candidate.tool("ocamlopt") === "/usr/bin/ocamlopt" && candidate.name !== "5.5",
);
const once = { skip: !compiler && "it needs the system's compiler" };

const sourceOf = (name) => readFileSync(join(root, "tests/record/explain", `${name}.ml`), "utf8");
const lineOf = (name, text) =>
  `${name}.ml:${
    sourceOf(name)
      .split("\n")
      .findIndex((line) => line.includes(text)) + 1
  }`;
const build = (name, options) => compile(compiler, { sources: { [`${name}.ml`]: sourceOf(name) }, ...options });
const withLwt = { packages: ["lwt.unix"], threads: true };

function record(program, ...flags) {
  const cwd = temporaryDirectory();
  const { status, stderr } = holdfast(["run", "-o", "out.holdfast", ...flags, "--", program], { cwd });
  assert.equal(status, 0, stderr);
  assertFits(stderr);
  const file = join(cwd, "out.holdfast");
  return { cwd, file, screen: stderr, ...holdfastJson(["explain", file]) };
}

test("a leak inside Lwt is allocated by the program's own line", once, () => {
  const program = build("stopper", withLwt);
  const { cwd, file, screen, owners } = record(program, "--rate", "1e-3");
  const line = lineOf("stopper", "Lwt.choose");
  assert.match(owners[0].name, /^Stopper(\.shutdown|\[0\])/);
  assert.ok(unwrapped(screen).includes(` < Stopper.serve (${line})`), screen);
  assert.equal(screen, holdfastText(["explain", "out.holdfast"], { cwd }));
  assertNextAnswersAbout(owners[0], screen, { cwd });

  for (const files of [[file], [file, file]]) {
    const [first] = holdfastJson(["top", ...files, "--at", "peak"]).rows;
    assert.match(first.name, /^Lwt\./);
    assert.equal(first.callers[0].name, "Stopper.serve");
  }
  const [site] = holdfastJson(["heap", file, "--by", "site", "--hide", "Stopper"]).rows;
  assert.match(site.name, /^Lwt\S+ {2}lwt\.ml:\d+$/);
  assert.match(holdfastText(["export", file, "--to", "csv", "-o", "-"]), /"Lwt\.[^"]+","[^"]+",\d+,"Stopper\.serve"/);

  // Away from its sources, nothing tells a program from its libraries.
  const deployed = join(temporaryDirectory(), "deployed.exe");
  assert.notEqual(dirname(deployed), dirname(program));
  copyFileSync(program, deployed);
  assert.doesNotMatch(unwrapped(record(deployed).screen), /Lwt\S+ < Stopper/);
});

test("a loop in its own Lwt.catch is named, although tail calls leave it no frame there", once, () => {
  const { screen } = record(build("catchloop", withLwt), "--rate", "1e-3");
  assert.match(unwrapped(screen), /by Catchloop\.read_loop\S* \(catchloop\.ml:\d\)/);
});

test("Next: answers about a frame's row, not about what its function allocated", once, () => {
  const line = lineOf("hint", "print_endline");
  const { cwd, screen, owners } = record(build("hint"), "--snapshot", line);
  assert.match(screen, new RegExp(`^At "${line}" `));
  assert.match(owners[0].name, /^Hint\.work/);
  assert.equal(owners[0].bytes, 90_000 * (11 + 3) * 8);
  assertNextAnswersAbout(owners[0], screen, { cwd });
});

test("each process has a line, with or without a snapshot", once, () => {
  const program = build("family");
  for (const [exact, ...flags] of [
    [true, "--snapshot", lineOf("family", "print_int")],
    [false, "--snapshot", "none", "--rate", "0.5"],
  ]) {
    const { cwd, screen, processes } = record(program, ...flags);
    assert.deepEqual(
      processes.map((process) => [Math.round(process.bytes / 1e6), process.exact]),
      [8, 4, 2].map((megabytes) => [megabytes, exact]),
    );
    for (const { pid } of processes) assert.match(screen, new RegExp(`^ +${pid} +${exact ? "" : "~"}[\\d.]+ MB `, "m"));
    if (!exact) continue;

    const chosen = ["explain", "out.holdfast", "--process", `${processes[1].pid}`];
    const { owners, total_bytes } = holdfastJson(chosen, { cwd });
    assert.equal(total_bytes, processes[1].bytes);
    assertNextAnswersAbout(owners[0], holdfastText(chosen, { cwd }), { cwd });
  }
});
