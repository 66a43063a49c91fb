// SIGTERM and Ctrl-C through `holdfast run`.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { binary, holdfastJson } from "../support/command.mjs";
import { compilers, root, runTool, temporaryDirectory } from "../support/ocaml.mjs";
import { until } from "../support/outside.mjs";
import {
  assertHasSites,
  assertHoldsSessions,
  awaitService,
  buildService,
  isAlive,
  recordingFlags,
  snapshotNames,
  startService,
  untilAsleep,
  untilSuspended,
} from "../support/service.mjs";

const exits = (service) => snapshotNames(service.file).filter((name) => name === "exit").length;
const timesHandled = (service) => service.stdout.split("handled").length - 1;

function hasPendingSigterm(pid) {
  const [, pending] = readFileSync(`/proc/${pid}/status`, "utf8").match(/ShdPnd:\s*(\w+)/);
  return (BigInt(`0x${pending}`) & (1n << BigInt(constants.signals.SIGTERM - 1))) !== 0n;
}

function assertHasExitSnapshot(service) {
  assert.equal(exits(service), 1);
  assertHoldsSessions(service.file, 2000, "--at", "exit");
  assertHasSites(service.file, 2000, "--at", "exit");
  assert.deepEqual(
    readdirSync(service.directory).filter((name) => !name.endsWith(".holdfast")),
    [],
  );
}

let inTerminal;

function buildInTerminal() {
  const output = join(temporaryDirectory(), "in_terminal");
  runTool("cc", [join(root, "tests/record/requests/in_terminal.c"), "-o", output]);
  return output;
}

/** Starts `run` in the foreground of a new terminal. A death by a signal is reported as a shell does. */
async function startInTerminal(t, commandLine) {
  const directory = temporaryDirectory();
  const file = join(directory, "service.holdfast");
  const words = [binary, "run", "-q", ...recordingFlags(file), "--", ...commandLine];
  inTerminal ??= buildInTerminal();
  const service = await awaitService(t, spawn(inTerminal, words, { env: { ...process.env, HOLDFAST_NAMES: "off" } }));
  return Object.assign(service, { directory, file, pressCtrlC: () => service.child.stdin.write("\x03") });
}

for (const compiler of compilers) {
  describe(`OCaml ${compiler.name}`, () => {
    let program;
    before(() => {
      program = buildService(compiler);
    });

    for (const [way, ...flags] of [["select"], ["read", "--max-size", "10MB"], ["buffers"], ["idle-workers"]]) {
      test(`SIGTERM leaves an exit snapshot, and kills the program: ${[way, ...flags].join(" ")}`, async (t) => {
        const service = await startService(t, [program, way], ["-q", ...flags]);
        service.child.kill("SIGTERM");
        assert.deepEqual(await service.closed, [null, "SIGTERM"]);
        assert.match(service.stdout, /^ready \d+\n$/);
        assert.doesNotMatch(service.stderr, /EINTR|Interrupted|still runs/);
        assertHasExitSnapshot(service);
      });
    }

    for (const [reaction, ending] of [
      ["exit", [7, null]],
      ["again", [null, "SIGTERM"]],
    ]) {
      test(`the program's own handler runs once, and ends it in its own way: ${reaction}`, async (t) => {
        const service = await startService(t, [program, "select", reaction]);
        await untilAsleep(service.pid);
        service.child.kill("SIGTERM");
        assert.deepEqual(await service.closed, ending);
        assert.equal(timesHandled(service), 1);
        assertHasExitSnapshot(service);
      });
    }

    for (const way of ["select", "compute"]) {
      test(`Ctrl-C in a terminal leaves one too: ${way}`, async (t) => {
        const service = await startInTerminal(t, [program, way]);
        service.pressCtrlC();
        assert.deepEqual(await service.closed, [130, null], service.stdout);
        assertHasExitSnapshot(service);
      });
    }

    test("a program that handles Ctrl-C gets it once, and goes on to its end", async (t) => {
      const service = await startInTerminal(t, [program, "select", "stay"]);
      await untilAsleep(service.pid);
      service.pressCtrlC();
      await until(() => /handled\s+ready/.test(service.stdout));
      service.child.stdin.write("x\n");
      assert.deepEqual(await service.closed, [0, null], service.stdout);
      assert.equal(timesHandled(service), 1);
      assertHasExitSnapshot(service);
    });
  });
}

describe("whatever the compiler", () => {
  let program;
  before(() => {
    program = buildService(compilers[0]);
  });

  test("a signal to every process, as a service manager sends it, leaves one snapshot", async (t) => {
    const service = await startService(t, [program, "select"]);
    process.kill(service.pid, "SIGTERM");
    service.child.kill("SIGTERM");
    assert.deepEqual(await service.closed, [null, "SIGTERM"]);
    assertHasExitSnapshot(service);
  });

  test("Ctrl-C reaches a program behind a script, and run waits for its snapshot", async (t) => {
    const service = await startInTerminal(t, ["sh", "-c", 'trap "" HUP; "$0" select; true', program]);
    service.pressCtrlC();
    await service.closed;
    assert.doesNotMatch(service.stdout, /still runs/);
    assertHasExitSnapshot(service);
  });

  test("a program that keeps its runtime in C ends at the deadline, and its call never fails", async (t) => {
    const service = await startService(t, [program, "stuck"]);
    await untilAsleep(service.pid);
    service.child.kill("SIGTERM");
    assert.deepEqual(await service.closed, [null, "SIGTERM"]);
    assert.doesNotMatch(service.stdout + service.stderr, /poll|done/);
    assert.equal(exits(service), 0);
  });

  test("a suspended program has its signal when it goes on", async (t) => {
    const service = await startService(t, [program, "select", "exit"]);
    await untilAsleep(service.pid);
    process.kill(service.pid, "SIGSTOP");
    await untilSuspended(service.pid);
    service.child.kill("SIGTERM");
    await until(() => hasPendingSigterm(service.pid));
    process.kill(service.pid, "SIGCONT");
    assert.deepEqual(await service.closed, [7, null]);
  });

  test("with --snapshot none there is none", async (t) => {
    const service = await startService(t, [program, "select"], ["-q", "--snapshot", "none"]);
    service.child.kill("SIGTERM");
    assert.deepEqual(await service.closed, [null, "SIGTERM"]);
    assert.deepEqual(holdfastJson(["info", service.file]).snapshots, []);
  });

  test("when a daemon outlives run, run says once how to watch it", async (t) => {
    const service = await startService(t, [program, "daemon"], []);
    if (service.child.exitCode === null) await once(service.child, "exit");
    await until(() => service.stderr.includes("snapshot --pid"));
    assert.match(service.stderr, new RegExp(`process ${service.pid} still runs.*holdfast watch ${service.pid}`));
    assert.equal(service.stderr.match(/still/g).length, 1, service.stderr);
    assert.ok(isAlive(service.pid));
  });
});
