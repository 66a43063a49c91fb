// `holdfast snapshot --pid` on a process that is being recorded.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { assertRefused, holdfast, holdfastJson, spawnHoldfast } from "../support/command.mjs";
import { compilers, temporaryDirectory } from "../support/ocaml.mjs";
import { heap, until } from "../support/outside.mjs";
import {
  assertHasSites,
  assertHoldsSessions,
  awaitService,
  buildService,
  buildWithoutThreads,
  snapshotNames,
  startService,
  untilAsleep,
} from "../support/service.mjs";

/** Gives the new file, and what was said. */
function snapshot(pid, flags = ["-q", "--wait", "60s"], env = {}) {
  const file = join(temporaryDirectory(), "now.holdfast");
  const { status, stderr } = holdfast(["snapshot", "--pid", String(pid), "-o", file, ...flags], { env });
  assert.equal(status, 0, stderr);
  assert.deepEqual(snapshotNames(file), ["attach"]);
  return { file, stderr };
}

/** Only the process itself knows the sites, so these also show that no debugger was needed. */
function assertWholeSnapshot(pid, count = 2000) {
  const { file, stderr } = snapshot(pid);
  assert.equal(stderr, "");
  assertHoldsSessions(file, count);
  assertHasSites(file, count);
  return file;
}

async function assertEndsWell(service) {
  service.child.stdin.end("x");
  assert.deepEqual(await service.closed, [0, null], service.stderr);
  assert.match(service.stdout, /^ready \d+\ndone\n$/);
  assert.equal(service.stderr, "");
}

const threadCount = (pid) => readdirSync(`/proc/${pid}/task`).length;

for (const compiler of compilers) {
  describe(`OCaml ${compiler.name}`, () => {
    let program;
    before(() => {
      program = buildService(compiler);
    });

    for (const way of ["select", "idle-workers", "ended-worker"]) {
      test(`an idle program gives its sites, and its call is not interrupted: ${way}`, async (t) => {
        const service = await startService(t, [program, way]);
        await untilAsleep(service.pid);
        assertWholeSnapshot(service.child.pid);
        assertWholeSnapshot(service.pid);
        await assertEndsWell(service);
        assert.deepEqual(
          snapshotNames(service.file).filter((name) => name !== "peak"),
          ["attach", "attach"],
        );
      });
    }

    for (const way of ["compute", "buffers", "busy-worker"]) {
      test(`so does one that makes no system call: ${way}`, async (t) => {
        assertWholeSnapshot((await startService(t, [program, way])).pid);
      });
    }

    test("a program of one thread gains none, with the threads library or without", async (t) => {
      for (const executable of [program, buildWithoutThreads(compiler)]) {
        const service = await startService(t, [executable, "read"]);
        await untilAsleep(service.pid);
        const threads = threadCount(service.pid);
        assertWholeSnapshot(service.pid);
        await until(() => threadCount(service.pid) === threads);
        await assertEndsWell(service);
      }
    });

    test("a linked program needs no run, and no samples to be reached by", async (t) => {
      const linked = buildService(compiler, ["holdfast"]);
      for (const way of ["select", "compute"]) {
        const recording = join(temporaryDirectory(), "linked.holdfast");
        const env = { ...process.env, HOLDFAST: recording, HOLDFAST_RATE: "0", HOLDFAST_SNAPSHOT: "none" };
        const service = await awaitService(t, spawn(linked, [way], { env }));
        assertHoldsSessions(snapshot(service.pid).file, 2000);
        assert.deepEqual(snapshotNames(recording), ["attach"]);
      }
    });

    test("bytecode is reached too, idle or busy", async (t) => {
      const bytecode = buildWithoutThreads(compiler, true);
      for (const way of ["select", "compute"]) assertWholeSnapshot((await startService(t, [bytecode, way])).pid);
    });

    test("a fork has the sites of what it inherited, and run's pid then asks for a choice", async (t) => {
      const service = await startService(t, [program, "fork"]);
      assertWholeSnapshot(service.pid, 3000);
      const cwd = temporaryDirectory();
      assertRefused(["snapshot", "--pid", String(service.child.pid)], 2, new RegExp(`several.*${service.pid}`), {
        cwd,
      });
    });

    test("in standby it has no sites, and says so", async (t) => {
      const service = await startService(t, [program, "select"], ["-q", "--standby"]);
      const { file, stderr } = snapshot(service.child.pid);
      assert.match(stderr, new RegExp(`no allocation sites.*holdfast control ${service.pid} start`));
      assertHoldsSessions(file, 2000);
      await assertEndsWell(service);
    });

    test("under a cap that each snapshot fills, every one has its sites", async (t) => {
      const service = await startService(t, [program, "compute"], ["-q", "--max-size", "1MB"]);
      await until(() => existsSync(join(service.directory, "service.older.holdfast")));
      for (let round = 0; round < 3; round++) assertWholeSnapshot(service.pid);
    });

    test("a program that keeps its runtime in C is read from outside, with a warning", async (t) => {
      const service = await startService(t, [program, "stuck"]);
      await untilAsleep(service.pid);
      const { file, stderr } = snapshot(service.child.pid, ["-q", "--wait", "10ms"]);
      assert.match(stderr, /from outside, without allocation sites.*long call of C/);
      assertHoldsSessions(file, 2000);
      await assertEndsWell(service);
    });
  });
}

describe("the command", () => {
  const [compiler] = compilers;
  let program;
  before(() => {
    program = buildWithoutThreads(compiler);
  });

  test("a recorded process and an unprepared one get their names in the same step", async (t) => {
    const recorded = await startService(t, [program, "select"]);
    const unprepared = await awaitService(t, spawn(program, ["select"]));
    for (const { pid } of [recorded, unprepared]) {
      const { file, stderr } = snapshot(pid, ["--wait", "60s"], compiler.envWithTypeReader);
      assert.match(stderr, /Service\.sessions .*Hashtbl of 2,000\s+Service\.session/);
      assert.doesNotMatch(stderr, /warning|running/);
      assert.match(heap(file, "owner").rows[0].what, /Service\.session/);
    }
  });

  test("without a channel, run's pid still stands for its program", async (t) => {
    const service = await startService(t, [program, "select"], ["-q", "--control", "none"]);
    assertHoldsSessions(snapshot(service.child.pid).file, 2000);
  });

  test("the file has contents only if they are asked for, and whatever has them is private", async (t) => {
    const hasTokens = (file) => readFileSync(file).includes("ssssssssssssssss");
    const isPrivate = (file) => (statSync(file).mode & 0o077) === 0;
    const keeping = await startService(t, [program, "select"], ["-q", "--contents"]);
    assert.ok(!hasTokens(snapshot(keeping.pid).file));

    const plain = await startService(t, [program, "select"]);
    assert.ok(!hasTokens(snapshot(plain.pid).file) && !hasTokens(plain.file));
    const { file } = snapshot(plain.pid, ["-q", "--contents"]);
    assert.ok(hasTokens(file) && isPrivate(file) && isPrivate(plain.file));
  });

  test("the program's own recording is not set aside", async (t) => {
    const service = await startService(t, [program, "select"]);
    assertRefused(["snapshot", "--pid", String(service.pid), "-o", service.file], 2, /is recording to/);
    await assertEndsWell(service);
    assert.deepEqual(holdfastJson(["info", service.file]).warnings, []);
  });

  test("several requests at once each get their own snapshot", async (t) => {
    const service = await startService(t, [program, "compute"]);
    const files = [1, 2, 3, 4].map((number) => join(service.directory, `${number}.holdfast`));
    const ask = (file) => spawnHoldfast(["snapshot", "-q", "--wait", "60s", "--pid", String(service.pid), "-o", file]);
    for (const ending of await Promise.all(files.map((file) => once(ask(file), "close")))) {
      assert.deepEqual(ending, [0, null]);
    }
    const times = files.flatMap((file) => holdfastJson(["info", file]).snapshots.map(({ time_us }) => time_us));
    assert.equal(new Set(times).size, 4);
  });
});
