// The control channel as a named pipe.
import assert from "node:assert/strict";
import { test } from "node:test";
import { bytesByMaker, control, obedient, startAlone, startRecorded } from "../record/control/support.mjs";
import { assertSampled, info, MB, top } from "../record/recording/support.mjs";
import { assertRefused, holdfastJson } from "../support/command.mjs";
import { temporaryDirectory } from "../support/files.mjs";
import { windowsCompilers, windowsPath } from "../support/windows.mjs";

const RATE = 1e-3;

/** The test knows Linux's pids, not Wine's, so it finds a program by the name of its pipe. */
const newPipe = () => `holdfast-test-${process.pid}-${temporaryDirectory().slice(-6)}`;

for (const compiler of windowsCompilers) {
  test(`OCaml ${compiler.version}: a linked program starts, stops, marks and takes a snapshot on request`, async (t) => {
    const pipe = newPipe();
    const file = `${temporaryDirectory()}/out.holdfast`;
    const program = await startAlone(t, ["wine", obedient(compiler, "linked")], {
      HOLDFAST: windowsPath(file),
      HOLDFAST_STANDBY: "1",
      HOLDFAST_RATE: `${RATE}`,
      HOLDFAST_CONTROL: pipe,
    });
    const [{ pid, sampling, channel }] = control(pipe);
    assert.deepEqual([sampling, channel], [false, `\\\\.\\pipe\\${pipe}`]);
    assertRefused(["run", "--control", pipe, "--", "cmd"], 1, /is in use/);

    await program.ask("keep first 4");
    assert.equal(control(pid, "start")[0].sampling, true);
    await program.ask("keep second 4");
    control(pid, "mark", "données");
    control(pid, "stop");
    await program.ask("keep third 4");
    control(pid, "snapshot", "now");
    await program.finish();
    assertRefused(["control", pipe], 1, /has ended/);

    const sites = holdfastJson(["heap", file, "--at", "now", "--by", "site", "--limit", "all"]);
    assert.ok(sites.total_bytes > 12 * MB);
    for (const { rows } of [sites, top(file, "--at", "données")]) {
      for (const [index, bytes] of bytesByMaker(rows).entries()) assertSampled(bytes, index === 1 ? 4 * MB : 0, RATE);
    }
    assert.deepEqual(
      info(file).marks.map(({ name }) => name),
      ["sampling-on", "données", "sampling-off"],
    );
  });
}

test("the pid of run leads to its program", async (t) => {
  const pipe = newPipe();
  const program = await startRecorded(t, [obedient(windowsCompilers[0], "linked")], ["--standby", "--control", pipe]);
  const [{ pid }] = control(pipe);
  const [{ parent_pid: run }] = info(program.file).processes;
  assert.deepEqual(
    control(run, "start").map((each) => [each.pid, each.sampling]),
    [[pid, true]],
  );
  await program.finish();
});

test("CPU time cannot stand by, and a pipe's name cannot lead elsewhere", () => {
  const cwd = temporaryDirectory();
  assertRefused(["run", "--standby", "--cpu", "--", "cmd"], 1, /cannot stand by/, { cwd });
  assertRefused(["run", "--control", "..\\name", "--", "cmd"], 2, /cannot have "\.\."/, { cwd });
});
