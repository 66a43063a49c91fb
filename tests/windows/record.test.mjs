// Windows OCaml programs, linked with the library and recorded by holdfast.exe.
import assert from "node:assert/strict";
import { once } from "node:events";
import { copyFileSync, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { holdfast, holdfastJson, spawnHoldfast } from "../support/command.mjs";
import { blocksOf } from "../support/contents.mjs";
import { compile, temporaryDirectory } from "../support/ocaml.mjs";
import {
  assertSameAnswer,
  compileProbe,
  holdfastInConsole,
  inConsole,
  recordOnWindows,
  until,
  windowsCompilers,
  windowsPath,
  wine,
} from "../support/windows.mjs";

const WORKOUT = { sources: ["tests/windows/programs/workout.ml"], packages: ["holdfast", "unix"], threads: true };
const SYSTEM = "S-1-5-18";
const EXACT = ["--rate", "1"];

// 1000 bytes, their padding and a header.
const KEPT_BYTES = 100 * 1016;

function bytesAt(file, name, ...options) {
  const { rows } = holdfastJson(["top", file, "--limit", "all", "--by", "function", ...options]);
  return rows.find((row) => row.name === name)?.bytes ?? 0;
}

const markNames = (file) =>
  JSON.parse(holdfast(["info", file, "--json"]).stdout || "{}").marks?.map((mark) => mark.name);

function assertPhases(file) {
  const size = ["--size", "1000.."];
  assert.equal(bytesAt(file, "Workout.keep", "--at", "données", ...size), KEPT_BYTES);
  assert.equal(bytesAt(file, "Workout.keep", "--at", "dropped", ...size), 0);
  assert.equal(bytesAt(file, "Workout.in_thread", ...size), 50_016);
}

for (const compiler of windowsCompilers) {
  describe(`OCaml ${compiler.version} on Windows`, () => {
    const program = compile(compiler, WORKOUT);

    test("a capped recording is rotated, and its last part knows who allocated what is live", () => {
      const service = compile(compiler, { sources: ["tests/record/recording/service.ml"], packages: WORKOUT.packages });
      const { file } = recordOnWindows([service], ["--rate", "1e-2", "--max-size", "1MB"]);
      assert.ok(statSync(file.replace(".holdfast", ".older.holdfast")).size < 700_000);
      assert.equal(bytesAt(file, "Service.load"), 0);
      assert.ok(bytesAt(file, "Service.load", "--at", "end") > 3_000_000);
    });

    test("allocations, marks, threads and snapshots are exact, and Linux reads them alike", () => {
      const { file } = recordOnWindows([program, "phases"], EXACT);
      assertPhases(file);
      const [largest] = holdfastJson(["heap", file, "--at", "both"]).rows;
      assert.match(largest.name, /^Workout\b/);
      assert.equal(largest.kind, "global");
      for (const query of [["info"], ["tree"], ["heap", "--by", "site"], ["why", "Workout.keep"]]) {
        assert.equal(assertSameAnswer([query[0], file, ...query.slice(1), "--json"]).status, 0);
      }
    });

    test("contents are kept, in a file that only its owner and the system can read", () => {
      const source = 'let kept = (Sys.opaque_identity 42, "a literal")\nlet () = Holdfast.snapshot "held"';
      const holder = compile(compiler, { sources: { "holder.ml": source }, packages: ["holdfast"] });
      const probe = compileProbe("access_list");
      const readers = (file) =>
        wine(probe, [windowsPath(file)])
          .stdout.match(/\S+/g)
          .filter((name) => name !== SYSTEM);
      assert.notDeepEqual(readers(recordOnWindows([holder]).file), ["user"]);

      const { file } = recordOnWindows([holder], ["--contents"]);
      const page = join(temporaryDirectory(), "page.html");
      assert.equal(holdfast(["export", file, "--to", "html", "--contents", "-o", page]).status, 0);
      assert.deepEqual([readers(file), readers(page)], [["user"], ["user"]]);
      assert.ok(blocksOf(file).some(({ fields }) => fields[0] === 42n && `${fields[1]?.data}` === "a literal"));
    });

    test("bytecode records too", () => {
      assertPhases(recordOnWindows([compile(compiler, { ...WORKOUT, bytecode: true }), "phases"], EXACT).file);
    });

    test("children write whole chunks into the same file, and the exit status is the parent's", () => {
      const { file } = recordOnWindows([program, "children"], EXACT, 7);
      const info = holdfastJson(["info", file]);
      assert.deepEqual(info.warnings, []);
      assert.equal(info.marks.length, 4 * 50);
      assert.equal(bytesAt(file, "Workout.in_child", "--size", "1000.."), 4 * 50 * 30_016);

      const [parent, ...children] = info.processes;
      assert.deepEqual(
        children.map((child) => child.parent_pid),
        Array(4).fill(parent.pid),
      );
      assert.equal(parent.executable, windowsPath(program));
    });

    test("HOLDFAST alone records, to a long Unicode path, from a program at one", () => {
      const folder = join(temporaryDirectory(), "記録 🐫");
      const deep = join(folder, ...Array(10).fill("a folder with a rather long name"));
      mkdirSync(deep, { recursive: true });
      copyFileSync(program, join(folder, "é.exe"));
      writeFileSync(join(deep, "é.holdfast"), "an older file");

      const env = { HOLDFAST: windowsPath(join(deep, "é.holdfast")), HOLDFAST_RATE: "1" };
      assert.equal(wine(join(folder, "é.exe"), ["phases"], { env }).status, 0);
      assertPhases(env.HOLDFAST);
      assert.match(holdfastJson(["heap", env.HOLDFAST, "--at", "both"]).rows[0].name, /^Workout\b/);
      assert.equal(readdirSync(deep).length, 2);
    });

    test("a file that cannot be written costs one line, and the program runs on", () => {
      const result = wine(program, ["children"], { env: { HOLDFAST: "Q:\\absent\\x.holdfast" } });
      assert.equal(result.status, 7);
      assert.match(result.stderr, /^holdfast: .*Q:\\absent\\x\.holdfast.*No such file or directory/);
    });

    test("a recording can be read while it is being written", async (context) => {
      const cwd = temporaryDirectory();
      const file = join(cwd, "program.holdfast");
      const running = spawnHoldfast(["run", "-q", ...EXACT, "--", program, "wait"], { cwd, stdio: "ignore" });
      context.after(() => running.kill());
      await until(() => markNames(file)?.includes("waiting"));
      assert.equal(bytesAt(file, "Workout.keep", "--at", "waiting", "--size", "1000.."), KEPT_BYTES);

      writeFileSync(join(cwd, "done"), "");
      assert.deepEqual(await once(running, "exit"), [0, null]);
      assert.deepEqual(holdfastJson(["info", file]).warnings, []);
    });

    test("killing holdfast.exe ends the program", async () => {
      const cwd = temporaryDirectory();
      const running = spawnHoldfast(["run", "--", program, "wait"], { cwd, stdio: ["ignore", "pipe", "ignore"] });
      await until(() => readdirSync(cwd).includes("ready"));
      running.kill("SIGKILL");
      // The program shares the pipe, which therefore ends only when it does.
      running.stdout.resume();
      await until(() => running.stdout.readableEnded).finally(() => writeFileSync(join(cwd, "done"), ""));
    });

    test("Ctrl-C is the program's to handle, and the summary follows either way", () => {
      const unhandled = inConsole(`${windowsPath(program)} wait`, { ctrlCWhen: "ready" }).status;
      for (const [mode, expected] of [
        ["handle-ctrl-c", 9],
        ["wait", unhandled],
      ]) {
        const cwd = temporaryDirectory();
        const { status, screen } = holdfastInConsole(`run -- ${windowsPath(program)} ${mode}`, {
          cwd,
          ctrlCWhen: "ready",
        });
        assert.equal(status, expected, screen);
        assert.match(screen, /program\.holdfast/);
        assert.deepEqual(markNames(join(cwd, "program.holdfast")), ["waiting"]);
        assert.ok(holdfastJson(["heap", join(cwd, "program.holdfast"), "--at", "exit"]).total_bytes > KEPT_BYTES);
      }
    });

    test("snapshot --pid gives the sites of a program, by its own pid or by that of run", async () => {
      const cwd = temporaryDirectory();
      const run = spawnHoldfast(["run", "-q", ...EXACT, "--", program, "wait"], { cwd, stdio: "ignore" });
      const closed = once(run, "close");
      try {
        await until(() => markNames(join(cwd, "program.holdfast"))?.length > 0);
        const [{ pid, parent_pid }] = holdfastJson(["info", "program.holdfast"], { cwd }).processes;
        for (const asked of [pid, parent_pid]) {
          const file = join(cwd, `${asked}.holdfast`);
          const { status, stderr } = holdfast(["snapshot", "-q", "--wait", "60s", "--pid", `${asked}`, "-o", file]);
          assert.deepEqual([status, stderr], [0, ""]);
          const { rows } = holdfastJson(["heap", file, "--by", "site"]);
          assert.ok(rows.find((row) => row.function === "Workout.keep").bytes >= KEPT_BYTES);
        }
      } finally {
        writeFileSync(join(cwd, "done"), "");
      }
      assert.deepEqual(await closed, [0, null]);
    });
  });
}

test("each domain's allocations are recorded, and its stack is a root", () => {
  const source = `
    let arrived = Atomic.make 0 and leave = Atomic.make false
    let[@inline never] hold () =
      let block = Bytes.create 800_000 in
      Atomic.incr arrived;
      while not (Atomic.get leave) do Unix.sleepf 0.01 done;
      Bytes.length (Sys.opaque_identity block)
    let () =
      let domains = List.init 3 (fun _ -> Domain.spawn hold) in
      while Atomic.get arrived < 3 do Unix.sleepf 0.01 done;
      Holdfast.snapshot "held";
      Atomic.set leave true;
      List.iter (fun domain -> ignore (Domain.join domain)) domains`;
  const compiler = windowsCompilers.find((candidate) => candidate.hasDomains);
  const program = compile(compiler, { sources: { "parallel.ml": source }, packages: ["holdfast", "unix"] });
  const { file } = recordOnWindows([program], EXACT);
  assert.equal(bytesAt(file, "Parallel.hold", "--size", "1000.."), 3 * 800_016);
  const held = holdfastJson(["heap", file, "--at", "held"]).rows.filter((row) => row.name === "Parallel.hold");
  assert.deepEqual([...new Set(held.map((row) => row.kind))], ["stack"]);
  assert.equal(
    held.reduce((sum, row) => sum + row.bytes, 0),
    3 * 800_016,
  );
});

test("source names with a drive and backslashes are kept, and grouped by file", () => {
  const source = '# 1 "C:\\src\\my app\\main.ml"\nlet kept = Sys.opaque_identity (Array.make 9999 0)\n';
  const program = compile(windowsCompilers.at(-1), { sources: { "main.ml": source }, packages: ["holdfast"] });
  const { file } = recordOnWindows([program], EXACT);
  assert.equal(holdfastJson(["top", file, "--by", "file"]).rows[0].name, "C:\\src\\my app\\main.ml");
  assert.match(holdfastJson(["top", file, "--by", "line"]).rows[0].name, /main\.ml:1\b/);
  assert.equal(assertSameAnswer(["top", file, "--by", "line"]).status, 0);
});
