// Whatever happens to the recording, the program runs as it would without it.
import assert from "node:assert/strict";
import { once } from "node:events";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { assertRefused, binary, holdfast, spawnHoldfast } from "../support/command.mjs";
import { compile, compilers, runTool, temporaryDirectory } from "../support/ocaml.mjs";
import { until } from "../support/outside.mjs";
import {
  assertOneMessage,
  assertSampled,
  bytesOf,
  forEachBuild,
  info,
  MB,
  program,
  record,
  recorded,
  runAlone,
  sourceOf,
  top,
} from "./recording/support.mjs";

const outcome = ({ status, signal, stdout, stderr }) => ({ status, signal, stdout, stderr });
const anyProgram = () => program(compilers[0], "preloaded");
const leaked = (file) => bytesOf(top(file), "Scenarios.leak");

/** Starts the scenario that leaks 20 MB and then blocks in read, and waits until the file shows all of that. */
async function startIdle(executable) {
  const directory = temporaryDirectory();
  const file = join(directory, "idle.holdfast");
  const child = spawnHoldfast(["run", "-q", "--rate", "1e-3", "-o", file, "--", executable, "idle"]);
  const closed = once(child, "close");
  await once(child.stdout, "data");
  const isFlushed = () => Math.abs(leaked(file) - 20 * MB) < 2.4 * MB;
  const hasPeak = () => readdirSync(directory).some((name) => name.endsWith(".peak"));
  await until(hasPeak);
  await until(isFlushed);
  return { child, closed, file, directory };
}

forEachBuild(["preloaded", "linked", "preloaded bytecode"], (label, scenarios, form) => {
  test(`${label}: output and status are the same`, () => {
    for (const args of [["exit", "7"], ["raise"], ["descriptor"], ["finalisers"], ["main-thread-exit"]]) {
      const result = record([scenarios(), ...args]);
      assert.deepEqual(outcome(result), outcome(runAlone([scenarios(), ...args])), args[0]);
      const { snapshots, warnings } = info(result.file);
      assert.deepEqual(warnings, [], args[0]);
      // In bytecode, an exception that ends a module drops its bindings.
      if (args[0] === "exit" || (args[0] === "raise" && form !== "preloaded bytecode"))
        assert.ok(snapshots[0].total_bytes > 10 * MB);
    }
  });

  test(`${label}: a runtime that frees its heap at exit`, () => {
    const file = recorded([scenarios(), "leak"], [], { env: { OCAMLRUNPARAM: "b,c" } });
    assertSampled(leaked(file), 10 * MB);
  });

  test(`${label}: one that is told not to free it still gives the snapshot at exit`, () => {
    for (const OCAMLRUNPARAM of ["c=0", "b,c=0x0,v=0", "c,c=0"]) {
      const file = recorded([scenarios(), "leak"], ["--snapshot", "exit"], { env: { OCAMLRUNPARAM } });
      assert.ok(info(file).snapshots[0]?.total_bytes > 10 * MB, OCAMLRUNPARAM);
    }
  });

  test(`${label}: SIGKILL loses neither the samples of an idle program nor its peak`, async () => {
    const { closed, file, directory } = await startIdle(scenarios());
    process.kill(info(file).processes[0].pid, "SIGKILL");
    assert.deepEqual(await closed, [null, "SIGKILL"]);
    assertSampled(leaked(file), 20 * MB, 1e-3);
    assert.deepEqual([info(file).snapshots.length, readdirSync(directory)], [1, ["idle.holdfast"]]);
    assert.match(info(file).warnings.join(), /killed/);
  });

  test(`${label}: a full disk gives one message for all the processes`, () => {
    const result = holdfast(["run", "-o", "/dev/full", "--", scenarios(), "children"]);
    assert.equal(result.status, 0);
    assert.match(result.stdout, /^(\d+ ){3}$/);
    assertOneMessage(result.stderr, /\/dev\/full: No space left on device.*Make room/);
  });

  test(`${label}: a file that fills up keeps its beginning`, () => {
    const limited = ["sh", "-c", 'ulimit -f 200 && exec "$0" leak-and-spike', scenarios()];
    const result = record(limited, ["--rate", "0.01", "--snapshot", "none"]);
    assert.deepEqual([result.status, result.stdout], [0, "done"]);
    assertOneMessage(result.stderr, /File too large/);
    assert.equal(top(result.file).rows[0].name, "Scenarios.churn");
  });

  test(`${label}: a daemon's files are not written to`, () => {
    const result = record([scenarios(), "daemon", "own.txt"]);
    assert.deepEqual([result.status, result.stderr, statSync(join(result.directory, "own.txt")).size], [0, "", 0]);
    assertSampled(leaked(result.file), 10 * MB);
  });
});

forEachBuild(["preloaded", "linked", "bytecode", "preloaded bytecode"], (label, scenarios) => {
  test(`${label}: a program that starts Memprof gets it`, () => {
    const result = record([scenarios(), "own-memprof"], ["--snapshot", "none"]);
    assert.deepEqual([result.status, result.stdout], [0, "true"]);
    assertOneMessage(result.stderr, /uses Gc\.Memprof itself/);
    assertSampled(leaked(result.file), 5 * MB);
  });
});

forEachBuild(["linked"], (label, scenarios) => {
  test(`${label}: wrong variables give one message, and none gives nothing`, () => {
    const cases = [
      [{ HOLDFAST: "a.holdfast", HOLDFAST_RATE: "2" }, /HOLDFAST_RATE: "2" is not a rate/],
      [{ HOLDFAST: "a.holdfast", HOLDFAST_SNAPSHOT: "often" }, /HOLDFAST_SNAPSHOT: "often"/],
      [{ HOLDFAST: "missing/a.holdfast" }, /cannot write missing\/a\.holdfast/],
      [{ HOLDFAST: "" }],
    ];
    for (const [variables, message] of cases) {
      const result = runAlone([scenarios(), "leak-and-spike"], variables);
      assert.deepEqual([result.status, result.stdout, readdirSync(result.directory)], [0, "done", []]);
      if (message) assertOneMessage(result.stderr, message);
      else assert.equal(result.stderr, "");
    }
  });
});

function assertRunsUnrecorded(commandLine, message, options) {
  const result = record(commandLine, [], options);
  assert.deepEqual([result.status, result.stdout, readdirSync(result.directory)], [3, "ran\n", []]);
  assertOneMessage(result.stderr, message);
}

const tiny = { "tiny.ml": 'print_endline "ran"; exit 3' };

for (const compiler of compilers) {
  test(`${compiler.version}: bytecode without the library keeps its output and its status`, () => {
    const result = record([compile(compiler, { sources: tiny, bytecode: true })], ["--names", "off"]);
    assert.deepEqual([result.status, result.stdout, result.stderr], [3, "ran\n", ""]);
    assert.equal(info(result.file).processes.length, 1);
  });
}

test("executables that cannot be preloaded", () => {
  const build = (option) => compile(compilers[0], { sources: tiny, flags: ["-ccopt", option] });
  const isolated = build("-static");
  assertRunsUnrecorded([isolated], /statically linked.*holdfast library/);
  assertRunsUnrecorded(["sh", "-c", isolated], /no OCaml program.*static/);
  const hidden = build("-Wl,--no-export-dynamic,--strip-all");
  assertRunsUnrecorded([hidden], /stripped and exports no symbols.*holdfast library/);
  assertRunsUnrecorded(["sh", "-c", "echo ran; exit 3"], /no OCaml program/);
});

test("an unknown runtime and one without Memprof are refused, once", () => {
  const cwd = temporaryDirectory();
  writeFileSync(join(cwd, "runtime.c"), sourceOf("strange_runtime.c"));
  runTool("cc", ["-rdynamic", "runtime.c", "-o", "unknown"], { cwd });
  runTool("cc", ["-rdynamic", "-DWITHOUT_MEMPROF", "runtime.c", "-o", "early"], { cwd });
  assertRunsUnrecorded(
    ["sh", "-c", '"$0" >/dev/null; "$0"', join(cwd, "unknown")],
    /unknown version.*build the program with OCaml 4\.13, /,
  );
  assertRunsUnrecorded([join(cwd, "early")], /5\.0, 5\.1 or 5\.2.*no Gc\.Memprof.*5\.3/);
});

test("an existing file is kept, by run and by the library", () => {
  const cwd = temporaryDirectory();
  writeFileSync(join(cwd, "out.holdfast"), "precious");
  assertOneMessage(record([anyProgram(), "leak"], [], { cwd }).stderr, /out\.holdfast was there.*out\.1\.holdfast/);
  const second = readFileSync(join(cwd, "out.holdfast"));
  const result = runAlone([program(compilers[0], "linked"), "leak"], { HOLDFAST: "out.holdfast" }, { cwd });
  assertOneMessage(result.stderr, /is now out\.2\.holdfast/);
  assert.equal(readFileSync(join(cwd, "out.1.holdfast"), "utf8"), "precious");
  assert.deepEqual(readFileSync(join(cwd, "out.2.holdfast")), second);
  assert.equal(info(join(cwd, "out.holdfast")).processes.length, 1);
});

test("a signal to run reaches the program, and its input does too", async () => {
  const terminated = await startIdle(anyProgram());
  terminated.child.kill("SIGTERM");
  assert.deepEqual(await terminated.closed, [null, "SIGTERM"]);

  const answered = await startIdle(anyProgram());
  answered.child.stdin.end("line\n");
  assert.deepEqual(await answered.closed, [0, null]);
});

test("the program starts with the signals that run was given", () => {
  const show = "grep -E '^Sig(Blk|Ign)' /proc/self/status";
  const masks = (prefix) => runAlone(["sh", "-c", `trap '' HUP USR1; exec ${prefix} ${show}`, binary]).stdout;
  assert.match(masks(""), /SigIgn/);
  assert.equal(masks('"$0" run --'), masks(""));
});

test("an installed copy works from a path with a space", () => {
  const prefix = join(temporaryDirectory(), "my tools");
  for (const [name, folder] of [
    ["holdfast", "bin"],
    ["holdfast-preload.so", "lib/holdfast"],
  ]) {
    mkdirSync(join(prefix, folder), { recursive: true });
    copyFileSync(join(dirname(binary), name), join(prefix, folder, name));
  }
  const result = runAlone([join(prefix, "bin/holdfast"), "run", anyProgram(), "leak"]);
  assert.match(result.stderr, /^The process reached .* 10\.\d MB live.* program\.holdfast/s);
});

test("wrong flags and missing programs are refused before anything is written", () => {
  const cwd = temporaryDirectory();
  writeFileSync(join(cwd, "text"), "");
  const cases = [
    [["--rate", "2", "true"], 2, /--rate: "2" is not a rate/],
    [["--snapshot", "often", "true"], 2, /"often" is not one of peak/],
    [["--snapshot", "every=10", "true"], 2, /"10" is not an interval/],
    [["--snapshot", "none", "--snapshot", "exit", "true"], 2, /none cannot be combined/],
    [["-o", "-", "true"], 2, /needs the name of a file/],
    [["-o", "missing/out.holdfast", "true"], 1, /cannot write missing\/out\.holdfast/],
    [["./missing"], 127, /cannot run \.\/missing: No such file/],
    [["text"], 127, /did you mean \.\/text/],
    [["./text"], 126, /Permission denied/],
  ];
  for (const [args, status, message] of cases) assertRefused(["run", ...args], status, message, { cwd });
  assert.deepEqual(readdirSync(cwd), ["text"]);
});

test("a linked program, whose exit the recorder diverts, also runs under Valgrind", () => {
  const executable = compile(compilers[0], {
    sources: { "main.ml": 'let () = Holdfast.mark "here"; print_string "done"; exit 3' },
    packages: ["holdfast"],
  });
  const variables = { HOLDFAST: "own.holdfast", HOLDFAST_SNAPSHOT: "none" };
  const result = runAlone(["valgrind", "--quiet", "--tool=none", executable], variables);
  assert.deepEqual(outcome(result), { status: 3, signal: null, stdout: "done", stderr: "" });
  assert.deepEqual(info(join(result.directory, "own.holdfast")).warnings, []);
});

// As on a processor whose code the recorder does not know, it then cannot catch the end of the exit handlers.
test("where code cannot be patched, the recording says that garbage was not collected at the end", () => {
  const sources = {
    "refusal.c": `
      #include <errno.h>
      #include <sys/mman.h>
      #include <sys/syscall.h>
      #include <unistd.h>
      int mprotect(void *start, size_t length, int rights) {
        errno = EACCES;
        return (rights & PROT_WRITE) && (rights & PROT_EXEC) ? -1 : syscall(SYS_mprotect, start, length, rights);
      }`,
    "main.ml": `
      let[@inline never] litter () = ignore (Sys.opaque_identity (Bytes.create 10_000_000))
      let[@inline never] spike () = Array.length (Sys.opaque_identity (Array.make 10_000_000 0))
      let () = if Sys.backend_type = Bytecode then (
        ignore (spike ());
        Holdfast.mark "spent";
        if Unix.fork () > 0 then (ignore (Unix.wait ()); exit 0))
      let () = litter ()
      let () = if Array.length Sys.argv > 1 then Holdfast.stop (); print_string "done"`,
  };
  const native = record([compile(compilers[0], { sources, packages: ["unix", "holdfast"] })]);
  assert.deepEqual([native.stdout, native.status, info(native.file).warnings], ["done", 0, []]);
  assert.equal(info(native.file).snapshots.length, 1);
  assert.ok(top(native.file, "--at", "end").total_bytes < MB, "the last snapshot finds the garbage");

  // As bytecode it goes on in a fork that stays far below the peak, and so takes no last snapshot.
  const executable = compile(compilers[0], { sources, packages: ["unix", "holdfast"], bytecode: true });
  const { stdout, status, file } = record([executable]);
  assert.deepEqual([stdout, status], ["done", 0]);
  assert.match(info(file).warnings.join(), /garbage was not collected at the end.*Holdfast\.stop/);
  assert.deepEqual(info(record([executable, "stop"]).file).warnings, []);
  assert.deepEqual(info(record([executable], ["--no-collect"]).file).warnings, []);
});
