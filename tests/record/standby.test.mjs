// Sampling that is started and stopped on request.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { binary, holdfast, holdfastJson } from "../support/command.mjs";
import { nativeBytes } from "../support/native.mjs";
import { compilers } from "../support/ocaml.mjs";
import { until } from "../support/outside.mjs";
import { bytesByMaker, control, obedient, startAlone, startRecorded } from "./control/support.mjs";
import { assertSampled, info, MB, top } from "./recording/support.mjs";

const needsNative = { skip: !existsSync(join(binary, "../holdfast-native.so")) && "there is no sampler of C's memory" };
const RATE = 1e-3;
const finely = ["--rate", `${RATE}`];

function assertMakers(rows, megabytes) {
  for (const [index, bytes] of bytesByMaker(rows).entries()) assertSampled(bytes, megabytes[index] * MB, RATE);
}

const allocated = (file, ...flags) => top(file, "--by", "function", ...flags).rows;
const liveAt = (file, moment) => top(file, "--by", "function", "--at", moment).rows;

for (const compiler of compilers) {
  const { version } = compiler;

  for (const form of ["preloaded", "linked", "bytecode"]) {
    test(`${version}, ${form}: only what is allocated after a start is sampled, and followed to its end`, async (t) => {
      const commandLine = [obedient(compiler, form)];
      const program = await (form === "preloaded"
        ? startRecorded(t, commandLine, ["--standby", ...finely])
        : startAlone(t, commandLine, { HOLDFAST_STANDBY: "1", HOLDFAST_RATE: `${RATE}` }));
      const { ask, file } = program;
      const tell = (...words) => control(program.child.pid, ...words)[0].sampling;

      await ask("hire", "keep first 4", "worker keep first 4", "compact");
      assert.deepEqual([tell(), tell("stop"), tell("start"), tell("start")], [false, false, true, true]);
      await ask("keep second 2", "worker keep second 2");
      tell("mark", "kept");
      assert.deepEqual([tell("stop"), tell()], [false, false]);
      await ask("keep third 3", "worker keep third 3", "drop second", "collect", "worker collect");
      tell("mark", "half dropped");
      await ask("drop second", "collect", "compact", "worker collect");
      tell("start");
      await ask("worker keep fourth 3");
      tell("mark", "again");
      await program.finish();

      assertMakers(allocated(file), [0, 4, 0, 3]);
      assertMakers(liveAt(file, "kept"), [0, 4, 0, 0]);
      assertMakers(liveAt(file, "half dropped"), [0, 2, 0, 0]);
      assertMakers(liveAt(file, "again"), [0, 0, 0, 3]);
      const { marks, warnings } = info(file);
      assert.deepEqual(
        marks.map(({ name }) => name.replace(/#\d$/, "")),
        ["sampling-on", "kept", "sampling-off", "half dropped", "sampling-on", "again"],
      );
      assert.match(warnings.join("\n"), /^[^\n]*sampling was off[^\n]* has no site[^\n]*$/);
    });
  }

  test(`${version}: a snapshot gives no site to what is older than the start`, async (t) => {
    const program = await startRecorded(t, [obedient(compiler)], ["--standby", ...finely]);
    await program.ask("keep first 16");
    control(program.pid, "start");
    await program.ask("keep second 4");
    control(program.pid, "snapshot", "now");
    await program.finish();

    for (const moment of ["now", "exit"]) {
      const { rows } = holdfastJson(["heap", program.file, "--at", moment, "--by", "site", "--limit", "all"]);
      assertMakers(rows, [0, 4, 0, 0]);
      assertSampled(20 * MB - rows.find(({ name }) => name === "<not sampled>").bytes, 4 * MB, RATE);
    }
    const { summary } = holdfastJson(["explain", program.file]);
    assert.doesNotMatch(summary.join(" "), /(^|\. )[\w.]+ was allocated by/);
    for (const budget of ["--max-peak", "--max-allocated"]) {
      const { status, stdout } = holdfast(["check", program.file, budget, "10MB"]);
      assert.equal(status, 1, stdout);
      assert.match(stdout, /sampling was off/);
    }
  });

  test(`${version}: a program that is never asked records no sample, survey or snapshot`, async (t) => {
    const program = await startRecorded(t, [obedient(compiler)], ["--standby", "--cpu", "--rate", "1"]);
    await program.ask("keep first 20", "compute 0.05");
    assert.match(
      holdfast(["explain", program.file]).stdout,
      /Next: holdfast control (\d+) start .* snapshot --pid \1\b/,
    );
    await program.finish();
    const { allocations, snapshots, cpu } = info(program.file);
    assert.deepEqual([allocations.total_bytes, snapshots, cpu], [0, [], undefined]);
    const summary = holdfastJson(["explain", program.file]).summary.join(" ");
    assert.match(summary, /does not say what .* of it was.*The program stood by/);
  });

  test(`${version}: the runtime itself draws no samples in standby, in any domain`, async (t) => {
    const program = await startRecorded(t, [obedient(compiler)], ["--standby", "--rate", "1", "--snapshot", "none"]);
    await program.ask("hire", "draws false", "worker draws false");
    control(program.pid, "start");
    await program.ask("draws true", "worker draws true");
    control(program.pid, "stop");
    await program.ask("draws false", "worker draws false");
    await program.finish();
  });

  test(`${version}: C's memory is sampled only after a start, and followed after a stop`, needsNative, async (t) => {
    const program = await startRecorded(t, [obedient(compiler)], ["--standby", "--native", ...finely]);
    await program.ask("malloc 8");
    control(program.pid, "start");
    await program.ask("malloc 4");
    control(program.pid, "stop");
    await program.ask("malloc 2", "free");
    await program.finish(/^([^\n]*sampling was off[^\n]*\n)?$/);
    const held = (...flags) => nativeBytes(program.file, "--focus", "take_from_c", ...flags);
    assertSampled(held(), 4 * MB, RATE);
    assert.equal(held("--at", "end"), 0);
  });

  test(`${version}: an ordinary run can be stopped, and its CPU time is then not sampled`, async (t) => {
    const program = await startRecorded(t, [obedient(compiler)], ["--cpu", ...finely]);
    await program.ask("hire", "keep first 2", "worker compute 0.1");
    control(program.pid, "stop");
    await program.ask("keep second 2", "worker compute 0.1");
    control(program.pid, "start");
    await program.ask("keep third 2", "worker compute 0.1");
    await program.finish();
    assertMakers(allocated(program.file), [2, 0, 2, 0]);
    const computed = (period) =>
      top(program.file, "--cpu", "--during", period).rows.some(({ name }) => name === "Obedient.compute");
    assert.ok(computed("..sampling-off") && computed("sampling-on.."));
    assert.ok(!computed("sampling-off..sampling-on"));
  });

  test(`${version}: many switches in a busy program leave no block live that has died`, async (t) => {
    const program = await startRecorded(t, [obedient(compiler)], ["--standby", "--rate", "1e-4"]);
    await program.ask("bustle");
    for (let round = 0; round < 5; round++) {
      control(program.pid, "start");
      await program.ask("keep second 2");
      control(program.pid, "stop");
      await program.ask("drop second");
    }
    await program.finish();
    assert.ok(bytesByMaker(allocated(program.file))[1] > 0);
    assert.deepEqual(bytesByMaker(liveAt(program.file, "end")), [0, 0, 0, 0]);
  });

  test(`${version}: a later part of a capped recording still has the warning, and names the channel`, async (t) => {
    const program = await startRecorded(t, [obedient(compiler)], ["--standby", "--rate", "1", "--max-size", "1MB"]);
    const [{ channel }] = control(program.pid, "start");
    for (let round = 0; round < 20; round++) await program.ask("keep first 2", "drop first", "collect");
    await program.finish();
    const { marks, warnings } = info(program.file);
    assert.deepEqual(marks, []);
    assert.match(warnings.join(), /sampling was off/);
    assert.ok(readFileSync(program.file).includes(channel));
  });

  test(`${version}: a fork stands by too, and the pid of run starts both`, async (t) => {
    const program = await startRecorded(t, [obedient(compiler)], ["--standby", ...finely]);
    const fork = await program.ask("fork", "keep first 2");
    await until(() => control(program.child.pid).length === 2);
    control(program.child.pid, "start");
    await program.ask("keep second 2", "exit", "keep third 2");
    await program.finish();
    assertMakers(allocated(program.file, "--process", `${fork}`), [0, 2, 0, 0]);
    assertMakers(allocated(program.file, "--process", `${program.pid}`), [0, 0, 2, 0]);
  });

  test(`${version}: a program that starts Memprof while we stand by gets it`, async (t) => {
    const program = await startRecorded(t, [obedient(compiler)], ["--standby"]);
    await program.ask("memprof");
    await program.finish(/^holdfast: the program uses Gc.Memprof itself[^\n]*\n$/);
  });
}
