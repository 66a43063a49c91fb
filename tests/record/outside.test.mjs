// holdfast snapshot: running processes and core files.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, copyFileSync, existsSync, readdirSync, readFileSync, statSync, truncateSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { assertRefused, binary, holdfast, spawnHoldfast } from "../support/command.mjs";
import { compile, compilers, placeSources, root, runTool, temporaryDirectory } from "../support/ocaml.mjs";
import { build, follow, heap, largeRoots, lineOf, states, until } from "../support/outside.mjs";

const scratch = temporaryDirectory();
let files = 0;
const newFile = () => join(scratch, `${files++}.holdfast`);

function snapshot(flags, warning = /^$/) {
  const file = newFile();
  const { status, stderr } = holdfast(["snapshot", "-q", "-o", file, ...flags]);
  assert.equal(status, 0, stderr);
  assert.match(stderr, warning);
  return file;
}

const attach = (pid) => snapshot(["--pid", `${pid}`, "--wait", "120s"]);

function gcore(pid) {
  const core = join(temporaryDirectory(), "core");
  runTool("gdb", ["-nx", "-batch", "-readnever", "-iex", "set auto-solib-add off", "-p", pid, "-ex", `gcore ${core}`]);
  return core;
}

function assertHeldByOuter(file) {
  assert.match(largeRoots(file).join("\n"), /^7 stack Awkward\.outer /m);
}

for (const compiler of compilers) {
  describe(`OCaml ${compiler.version}`, () => {
    const awkward = build(compiler, ["awkward_stubs.c", "awkward.ml"]);
    const spinning = build(compiler, ["spinning.ml"]);

    async function start(context, program, args, ready) {
      const child = follow(context, spawn(program, args));
      await until(() => child.stdout === ready);
      return child;
    }

    test("a snapshot by line, by pid and by core agree with Holdfast.snapshot", async (context) => {
      const program = build(compiler, ["paused.ml"], ["holdfast"]);
      const inside = newFile();
      const line = lineOf("paused.ml", "paused");
      const flags = ["-q", "-o", inside, "--rate", "0", "--snapshot", line];
      const child = follow(context, spawnHoldfast(["run", ...flags, "--", program]));
      await until(() => child.stdout.endsWith("\n") && states(child.stdout.trim()) === "S");
      const pid = child.stdout.trim();
      const live = snapshot(["--pid", pid, "--wait", "120s", "--outside"]);
      const core = gcore(pid);
      const asked = attach(pid);
      await child.finish();
      runTool("strip", [program, "-o", `${program}.stripped`]);

      const roots = largeRoots(inside, "--at", "inside");
      assert.deepEqual(
        roots.map((row) => row.split(" ", 2).join(" ")),
        ["17 stack", "16 stack", "15 stack", "14 c-root", "13 finaliser", "12 finaliser", "11 global"],
      );
      const withoutLines = (rows) => rows.map((row) => row.replace(/paused\.ml:\d+/, ""));
      for (const [file, ...at] of [
        [inside, "--at", line],
        [live],
        [asked],
        [snapshot(["--core", core, "--exe", program])],
        [snapshot(["--core", core, "--exe", `${program}.stripped`])],
      ]) {
        const census = (...args) => heap(...args).rows.map(({ name, blocks, bytes }) => ({ name, blocks, bytes }));
        assert.deepEqual(census(file, "type", ...at), census(inside, "type", "--at", "inside"));
        assert.deepEqual(withoutLines(largeRoots(file, ...at)), withoutLines(roots));
      }

      const refuse = (executable, message) =>
        assertRefused(["snapshot", "-o", newFile(), "--core", core, "--exe", executable], 1, message);
      refuse(spinning, /is not the executable that the process ran; .*program\.exe/);
      refuse(join(dirname(program), "paused.ml"), /is not an x86-64 executable/);
      truncateSync(core, statSync(core).size >> 1);
      refuse(program, /the core is cut short/);
    });

    test("busy threads or domains are caught where even their registers are exact", async (context) => {
      const child = await start(context, spinning, [], "..");
      for (let round = 0; round < 8; round++) {
        const { rows } = heap(attach(child.pid), "type");
        const cells = rows.find((row) => row.name === "list").blocks;
        assert.ok(cells >= 19_998 && cells < 20_050, `${cells} cells`);
        assert.equal(Math.floor(rows.find((row) => row.name === "array").bytes / 56_000), 2);
      }
      await child.finish();
    });

    test("the process goes on if holdfast is killed while it holds it", async (context) => {
      const child = await start(context, spinning, [], "..");
      const stopper = join(temporaryDirectory(), "stop_at_ptrace.so");
      runTool("cc", ["-shared", "-fPIC", "-o", stopper, join(root, "tests/record/outside/stop_at_ptrace.c")]);

      // Each of the three threads is seized, interrupted, read and let go, so a snapshot makes at least 12 calls.
      let caught = 0;
      for (let calls = 1; calls <= 12; calls++) {
        const env = { LD_PRELOAD: stopper, STOP_AT_PTRACE: `${calls}` };
        const command = spawnHoldfast(["snapshot", "-q", "-o", newFile(), "--pid", `${child.pid}`], { env });
        const closed = once(command, "close");
        await until(() => states(command.pid) === "T");
        caught += states(child.pid).includes("t") ? 1 : 0;
        command.kill("SIGKILL");
        assert.deepEqual(await closed, [null, "SIGKILL"]);
        await until(() => !/[tT]/.test(states(child.pid)));
      }
      assert.ok(caught >= 3, `it held the process only ${caught} times`);
      await child.finish();
    });

    test("the last thread to run has ended, and the process is suspended", async (context) => {
      const child = await start(context, awkward, ["ended"], "ready\n");
      await until(() => readdirSync(`/proc/${child.pid}/task`).length <= (compiler.hasDomains ? 3 : 2));
      await until(() => states(child.pid) === "S");
      assertHeldByOuter(attach(child.pid));
      process.kill(child.pid, "SIGSTOP");
      await until(() => states(child.pid) === "T");
      assertHeldByOuter(attach(child.pid));
      await until(() => states(child.pid) === "T");
      process.kill(child.pid, "SIGCONT");
      await child.finish();
    });

    test("a read with a timeout does not fail with EINTR", async (context) => {
      const child = await start(context, awkward, ["timeout"], "ready\n");
      await until(() => states(child.pid) === "S");
      assertHeldByOuter(attach(child.pid));
      await child.finish();
    });

    test("a stack that is not exact is named, and keeps its outer frames", async (context) => {
      const child = await start(context, awkward, ["noalloc"], "ready\n");
      const warning = new RegExp(`stack of system thread ${child.pid} is not exact: it was in Awkward.between_points`);
      for (const flags of [
        ["--pid", `${child.pid}`, "--wait", "50ms"],
        ["--core", gcore(`${child.pid}`), "--exe", awkward],
      ]) {
        const file = snapshot(flags, warning);
        assertHeldByOuter(file);
        assert.match(heap(file, "root").warnings.join(), warning);
      }
    });

    // Where cores go is a setting of the whole system. If that is elsewhere, gdb writes this one at the same moment.
    test("the core of a program that aborts", () => {
      const cwd = temporaryDirectory();
      spawnSync("sh", ["-c", 'ulimit -c unlimited; exec "$0" abort', awkward], { cwd });
      if (readdirSync(cwd).length === 0) {
        runTool("gdb", ["-nx", "-batch", "-ex", "run abort", "-ex", "gcore core", awkward], { cwd });
      }
      const core = join(cwd, readdirSync(cwd)[0]);
      assertHeldByOuter(snapshot(["--core", core, "--exe", awkward], /exact only up to its call of C/));
    });

    test("50 attaches to a busy compiler are consistent, and leave its output unchanged", async (context) => {
      const cwd = temporaryDirectory();
      const definition = (_, n) => `let f${n} l = List.map (fun (a, b) -> Printf.sprintf "%d %s" (a + ${n}) b) l\n`;
      placeSources({ "big.ml": Array.from({ length: 150 }, definition).join("") }, cwd);
      const ocamlopt = compiler.tool("ocamlopt.opt");
      const output = () => ["big.cmx", "big.o"].map((name) => readFileSync(join(cwd, name)));
      const args = ["-c", ...Array(6).fill("big.ml")];
      compiler.run(ocamlopt, args, { cwd });
      const expected = output();

      for (let attaches = 0; attaches < 50; ) {
        const child = spawn(ocamlopt, args, { cwd, env: compiler.env });
        context.after(() => child.kill("SIGKILL"));
        const closed = once(child, "close");
        await until(() => /RssAnon:\s*\d{5}/.test(readFileSync(`/proc/${child.pid}/status`, "utf8")));
        for (; attaches < 50; attaches++) {
          const file = newFile();
          const { status, stderr } = holdfast(["snapshot", "-q", "-o", file, "--pid", `${child.pid}`, "--wait", "99s"]);
          if (status !== 0 && /has ended/.test(stderr)) break;
          assert.deepEqual([status, stderr], [0, ""]);
          const { warnings, rows, total_bytes } = heap(file, "type");
          assert.deepEqual(warnings, []);
          assert.ok(total_bytes > 300_000 && total_bytes < 100_000_000, `${total_bytes} bytes`);
          // A stale pointer would lead to a header of noise, or to code without a name.
          const isNoise = ({ name }) => /size 0$|<unknown|^tag (2[0-4]\d|1\d\d),/.test(name);
          assert.deepEqual(rows.filter(isNoise), []);
        }
        assert.deepEqual(await closed, [0, null]);
        assert.deepEqual(output(), expected);
      }
    });
  });
}

test("a process that cannot be read gets a clear message, and no file", async (context) => {
  const file = newFile();
  const refuse = (pid, message) => assertRefused(["snapshot", "-o", file, "--pid", `${pid}`], 1, message);
  const cat = follow(context, spawn("cat"));
  await until(() => states(cat.pid) === "S");
  refuse(cat.pid, /cat is not an OCaml program/);
  refuse(2 ** 31 - 1, /no such process/);

  const sources = { "wait.ml": "ignore (read_line ())" };
  const bytecode = follow(context, spawn(compile(compilers[0], { sources, bytecode: true })));
  await until(() => states(bytecode.pid) === "S");
  refuse(bytecode.pid, /this program is bytecode/);
  assert.ok(!existsSync(file));
});

test("missing permission gets a clear message", async (context) => {
  // No user may trace a process whose executable is unreadable; root must first become another user.
  const directory = temporaryDirectory();
  const [command, unreadable] = [join(directory, "holdfast"), join(directory, "cat")];
  copyFileSync(binary, command);
  copyFileSync("/bin/cat", unreadable);
  chmodSync(unreadable, 0o111);
  const cat = follow(context, spawn(unreadable));
  await until(() => states(cat.pid) === "S");
  const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  chmodSync(directory, 0o755);
  const { status, stderr } = spawnSync("./holdfast", ["snapshot", "--pid", `${cat.pid}`], { cwd: directory, ...user });
  assert.equal(status, 1);
  assert.match(`${stderr}`, /no permission to trace it; run holdfast as root/);
});

test("wrong flags are refused", () => {
  assertRefused(["snapshot"], 2, /give either --pid PID, or --core/);
  assertRefused(["snapshot", "--core", "core"], 2, /--exe PROGRAM/);
  assertRefused(["snapshot", "--pid", "-1"], 2, /not the number of a process/);
  assertRefused(["snapshot", "--core", binary, "--exe", binary], 1, /not a core file/);
});
