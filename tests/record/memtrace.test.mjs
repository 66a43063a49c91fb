// The drop-in library holdfast.memtrace, on each compiler.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { holdfastJson } from "../support/command.mjs";
import { compile, compilers, temporaryDirectory } from "../support/ocaml.mjs";

const RATE = 1e-3;

function build(compiler, options) {
  const sources = ["tests/record/memtrace/traced.ml"];
  return compile(compiler, { sources, packages: ["unix", "holdfast.memtrace"], ...options });
}

const environment = (added) => ({ PATH: process.env.PATH, ...added });

function run(program, mode, env, cwd = temporaryDirectory()) {
  const result = spawnSync(program, [mode], { cwd, env: environment(env), encoding: "utf8", timeout: 120_000 });
  return { ...result, cwd, file: (name = "trace.ctf") => join(cwd, name) };
}

function samplesByFunction(file, ...flags) {
  const { rows, warnings } = holdfastJson(["top", file, "--limit", "all", ...flags]);
  assert.deepEqual(warnings, []);
  return Object.fromEntries(rows.map((row) => [row.name.replace("Traced.", ""), row.samples]));
}

// Six standard deviations: one false failure in 500 million.
function isAbout(samples, words, rate = RATE) {
  return Math.abs(samples - words * rate) <= 6 * Math.sqrt(words * rate);
}

function assertWords(table, expected, rate = RATE) {
  for (const [name, words] of Object.entries(expected)) {
    assert.ok(isAbout(table[name] ?? 0, words, rate), `${name} has ${table[name]} samples for ${words} words`);
  }
}

function checkWork(program) {
  const result = run(program, "work", { MEMTRACE: "trace.ctf" });
  assert.deepEqual([result.status, result.stdout, result.stderr], [0, "", ""]);
  const bytes = readFileSync(result.file());
  assert.equal(bytes.readUInt16LE(28), 2);
  assert.ok(bytes.includes("a label\0"));

  const live = { keep: 1e6, keep_outside: 2e6 };
  assertWords(samplesByFunction(result.file()), { ...live, churn: 4e6, churn_outside: 3e6 });
  assertWords(samplesByFunction(result.file(), "--at", "end"), { ...live, churn: 0, churn_outside: 0 });
}

function checkVariables(program) {
  const idle = run(program, "work", { MEMTRACE: "" });
  assert.deepEqual([idle.status, readdirSync(idle.cwd)], [0, []]);

  const denser = run(program, "work", { MEMTRACE: "trace.ctf", MEMTRACE_RATE: "0.01" });
  assert.equal(holdfastJson(["info", denser.file()]).allocations.sample_rate, 0.01);
  assertWords(samplesByFunction(denser.file()), { keep: 1e6, keep_outside: 2e6 }, 0.01);

  for (const rate of ["often", "0", "2"]) {
    assert.match(run(program, "work", { MEMTRACE: "trace.ctf", MEMTRACE_RATE: rate }).stderr, /Invalid_argument/);
  }
}

function checkByHand(program) {
  const result = run(program, "by-hand");
  assert.deepEqual([result.status, result.stderr], [0, ""]);
  assert.match(result.stdout, /^Invalid_argument.*no-such-directory.*\nInvalid_argument.*rate.*\nFailure.*already/);
  assert.deepEqual(readdirSync(result.cwd).sort(), ["first.ctf", "second.ctf"]);
  assertWords(samplesByFunction(result.file("first.ctf"), "--at", "end"), { keep: 1e6, churn: 0 });
  assertWords(samplesByFunction(result.file("second.ctf")), { keep: 0, churn: 4e6 });

  const { allocations } = holdfastJson(["info", result.file("second.ctf")]);
  assert.ok(allocations.collect_events <= allocations.alloc_events);
}

function checkFork(program) {
  const result = run(program, "fork", { MEMTRACE: "trace.ctf" });
  assert.deepEqual([result.status, result.stdout, result.stderr], [0, "MEMTRACE=\n", ""]);
  assertWords(samplesByFunction(result.file()), { keep: 1e6, keep_in_child: 0 });
  assertWords(samplesByFunction(result.file("child.ctf")), { keep: 0, keep_in_child: 1e6 });
}

async function checkKill(program) {
  const file = join(temporaryDirectory(), "trace.ctf");
  const child = spawn(program, ["wait"], { env: environment({ MEMTRACE: file }) });
  const exited = once(child, "exit");
  await once(child.stdout, "data");
  const samples = () => holdfastJson(["top", file]).total_samples;
  try {
    for (let tries = 0; tries < 300 && !isAbout(samples(), 1e6); tries++) {
      await sleep(200);
    }
  } finally {
    child.kill("SIGKILL");
  }
  await exited;
  assertWords(samplesByFunction(file), { keep: 1e6 });
}

function checkOutputTrouble(program) {
  const cwd = temporaryDirectory();
  writeFileSync(join(cwd, "trace.ctf"), "precious");
  const again = run(program, "work", { MEMTRACE: "trace.ctf" }, cwd);
  const [, keptAs] = again.stderr.match(/trace\.ctf was there already, and is now (.*)\n/);
  assert.equal(readFileSync(again.file(keptAs), "utf8"), "precious");
  assertWords(samplesByFunction(again.file()), { keep: 1e6 });

  const full = run(program, "work", { MEMTRACE: "/dev/full" });
  assert.equal(full.status, 0);
  assert.match(full.stderr, /^holdfast: cannot write \/dev\/full[^\n]*\n$/);
}

const DOMAINS = `
let[@inline never] keep () = Array.init 10_000 (fun _ -> Array.make 99 0)
let () =
  Memtrace.trace_if_requested ~sampling_rate:1e-3 ();
  let kept = List.map Domain.join (List.init 4 (fun _ -> Domain.spawn keep)) in
  Gc.full_major ();
  ignore (Sys.opaque_identity kept)
`;

function checkDomains(compiler) {
  const program = compile(compiler, { sources: { "traced.ml": DOMAINS }, packages: ["holdfast.memtrace"] });
  const result = run(program, "", { MEMTRACE: "trace.ctf" });
  assert.equal(result.status, 0);
  assertWords(samplesByFunction(result.file(), "--at", "end"), { "keep.(fun)": 4e6 });
}

for (const compiler of compilers) {
  test(`holdfast.memtrace on OCaml ${compiler.version}`, async (suite) => {
    const program = build(compiler);
    await suite.test("traces the heap and external memory", () => checkWork(program));
    await suite.test("traces bytecode", () => checkWork(build(compiler, { bytecode: true })));
    await suite.test("obeys MEMTRACE and MEMTRACE_RATE", () => checkVariables(program));
    await suite.test("starts and stops by hand", () => checkByHand(program));
    await suite.test("leaves children out", () => checkFork(program));
    await suite.test("flushes while the program is idle", () => checkKill(program));
    await suite.test("keeps an old file, and survives a full disk", () => checkOutputTrouble(program));
    if (compiler.hasDomains) {
      await suite.test("traces all domains", () => checkDomains(compiler));
    }
  });
}
