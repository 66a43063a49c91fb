// holdfast.exe snapshot --pid, of processes that are not being recorded.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { assertRefused, holdfast } from "../support/command.mjs";
import { compile, temporaryDirectory } from "../support/ocaml.mjs";
import { build, follow, heap, largeRoots } from "../support/outside.mjs";
import { compileProbe, until, WITHOUT_SYMBOLS, windowsCompilers, windowsPath, wine } from "../support/windows.mjs";

const spawner = compileProbe("spawn");
const newFile = () => join(temporaryDirectory(), "snapshot.holdfast");

/** As `follow`, with the id that Windows knows the program by. */
async function start(context, commandLine, isReady = () => true) {
  const child = follow(context, spawn("wine", [spawner, commandLine]));
  await until(() => child.stderr.includes("\n") && isReady(child.stdout));
  child.pid = Number.parseInt(child.stderr, 10);
  return child;
}

function attach(pid, flags = ["--wait", "120s"], warning = /^$/) {
  const file = newFile();
  const { status, stderr } = holdfast(["snapshot", "-q", "-o", file, "--pid", `${pid}`, ...flags]);
  assert.equal(status, 0, stderr);
  assert.match(stderr, warning);
  return file;
}

const kindsOfRoots = (file, ...flags) => largeRoots(file, ...flags).map((row) => row.replace(/ paused\.ml:\d+/, ""));

for (const compiler of windowsCompilers) {
  describe(`OCaml ${compiler.version}`, () => {
    for (const [way, flags] of Object.entries({ "with symbols": [], ...WITHOUT_SYMBOLS })) {
      test(`a snapshot by pid agrees with Holdfast.snapshot: ${way}`, async (context) => {
        const program = build(compiler, ["paused.ml"], ["holdfast"], "outside", flags);
        const inside = newFile();
        const env = { HOLDFAST: windowsPath(inside), HOLDFAST_RATE: "0" };
        assert.equal(wine(program, [], { env, input: "x" }).status, 0);

        const child = await start(context, windowsPath(program), (output) => output.endsWith("\n"));
        const file = attach(child.pid, ["--wait", "120s", "--contents"], /^[^\n]*it has contents[^\n]*\n$/);
        await child.finish();

        // The frame tables cannot name the two finalisers, which make no call, so they share a row.
        const [first, later] = way === "stripped" ? [["25 finaliser"], []] : [[], ["13 finaliser", "12 finaliser"]];
        const roots = kindsOfRoots(file);
        assert.deepEqual(
          roots.map((row) => row.split(" ", 2).join(" ")),
          [...first, "17 stack", "16 stack", "15 stack", "14 c-root", ...later, "11 global"],
        );
        assert.deepEqual(roots, kindsOfRoots(inside, "--at", "inside"));
        const arrays = (...args) => heap(...args).rows.find(({ name }) => name === "array").bytes;
        assert.equal(arrays(file, "type"), arrays(inside, "type", "--at", "inside"));
        assert.match(holdfast(["inspect", file, "Paused.pid"]).stdout, /"\d+\\n"/);
      });
    }

    test("busy threads or domains are caught where even their registers are exact", async (context) => {
      const program = build(compiler, ["spinning.ml"]);
      const child = await start(context, windowsPath(program), (output) => output === "..");
      for (let round = 0; round < 3; round++) {
        const { rows } = heap(attach(child.pid), "type");
        const cells = rows.find((row) => row.name === "list").blocks;
        assert.ok(cells >= 19_998 && cells < 20_050, `${cells} cells`);
        assert.equal(Math.floor(rows.find((row) => row.name === "array").bytes / 56_000), 2);
      }
      await child.finish();
    });

    test("a thread or domain that has ended is left out", async (context) => {
      const source = `let held = Array.make 7000 0
        let () = Parallel.spawn ignore (); print_endline "ready"; ignore (input_char stdin); print_endline "done"`;
      const parallel = compiler.hasDomains ? "Domain.(join (spawn f))" : "Thread.(join (create f ()))";
      const sources = { "parallel.ml": `let spawn f () = ${parallel}`, "ended.ml": source };
      const program = compile(compiler, { sources, threads: true });
      const child = await start(context, windowsPath(program), (output) => output.includes("ready"));
      assert.match(largeRoots(attach(child.pid)).join(), /^7 global Ended\.held[^,]*$/);
      await child.finish();
    });

    test("a stack that is not exact is named, and keeps its outer frames", async (context) => {
      const program = build(compiler, ["awkward_stubs.c", "awkward.ml"]);
      const child = await start(context, `${windowsPath(program)} noalloc`, (output) => output.includes("ready"));
      const warning = /stack of system thread \d+ is not exact: it was in Awkward.between_points/;
      assert.match(largeRoots(attach(child.pid, ["--wait", "50ms"], warning)).join("\n"), /^7 stack Awkward\.outer /m);
    });
  });
}

test("a process that cannot be read gets a clear message, and no file", async (context) => {
  const file = newFile();
  const refuse = (pid, message) => assertRefused(["snapshot", "-o", file, "--pid", `${pid}`], 1, message);
  const sources = { "wait.ml": 'print_endline "ready"; ignore (read_line ())' };
  const program = windowsPath(compile(windowsCompilers[0], { sources, bytecode: true }));
  const isReady = (output) => output.includes("ready");
  refuse((await start(context, program, isReady)).pid, /this program is bytecode/);
  refuse((await start(context, 'cmd /c "echo ready & pause"', isReady)).pid, /cmd\.exe is not an OCaml program/);
  refuse(2 ** 31 - 4, /no such process/);
  assertRefused(["snapshot", "-o", file, "--core", program, "--exe", program], 1, /core file need Linux/);
  assert.ok(!existsSync(file));
});
