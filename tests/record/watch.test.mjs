// `holdfast watch` on running programs, without a terminal.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { holdfastJson, holdfastText } from "../support/command.mjs";
import { startHoard, withNames } from "../support/hoard.mjs";
import { compilers } from "../support/ocaml.mjs";
import { rotate, watchJson } from "../support/watch.mjs";
import { obedient, startRecorded } from "./control/support.mjs";

const RATE = ["--rate", "1e-3"];
const liveAtEnd = (file) => holdfastJson(["top", file, "--at", "end"]).total_bytes;
const growing = (report) => report.growth?.sites.map((site) => site.function) ?? [];

function snapshot(pid, name) {
  holdfastText(["control", `${pid}`, "snapshot", name]);
}

describe("watching", { concurrency: true }, () => {
  test("it names the site that grows, and the owners with the change that diff finds", async (t) => {
    const hoard = await startHoard(t, [...RATE, "--snapshot", "none"]);
    const watch = watchJson(t, hoard.pid, withNames());
    const grown = await watch.until(
      (report) => growing(report)[0] === "Hoard.login",
      () => hoard.ask("keep 1"),
    );
    assert.deepEqual([grown.pid, grown.running, grown.gc_percent, grown.snapshot], [hoard.pid, true, null, null]);
    assert.ok(grown.resident_bytes > 0 && grown.allocated_bytes_per_second > 0);
    const source = readFileSync("tests/record/running/hoard.ml", "utf8").split("\n");
    assert.match(source[grown.growth.sites[0].line - 1], /Hashtbl.replace sessions/);

    snapshot(hoard.pid, "first");
    const first = await watch.until((report) => report.snapshot);
    assert.deepEqual([first.snapshot.owners[0].name, first.snapshot.owners[0].delta_bytes], ["Hoard.sessions", null]);
    await hoard.ask("log 3");
    snapshot(hoard.pid, "second");
    const { owners } = (await watch.until((report) => report.snapshot.name === "second")).snapshot;
    const flags = ["--by", "owner", "--from", "first", "--to", "second"];
    const [row] = holdfastJson(["diff", hoard.file, ...flags], withNames()).rows;
    assert.deepEqual([row.name, row.delta_bytes], ["Hoard.journal", 3000 * (976 + 24)]);
    const change = (name) => owners.find((owner) => owner.name === name).delta_bytes;
    assert.deepEqual([change("Hoard.journal"), change("Hoard.sessions")], [row.delta_bytes, 0]);

    await hoard.finish();
    const last = await watch.end();
    assert.deepEqual([last.running, last.live_bytes], [false, liveAtEnd(hoard.file)]);
  });

  test("it goes on across rotations, also when it has missed whole parts", async (t) => {
    const hoard = await startHoard(t, ["--rate", "1e-2", "--max-size", "1MB", "--snapshot", "none"]);
    const watch = watchJson(t, hoard.file);
    await watch.until((report) => report.running);
    await rotate(hoard, 1);
    await watch.until((report) => report.running);
    process.kill(watch.pid, "SIGSTOP");
    await hoard.ask("log 2");
    await rotate(hoard, 4).finally(() => process.kill(watch.pid, "SIGCONT"));
    await watch.until((report) => report.running && report.live_bytes > 2.5e6);
    await hoard.finish();
    assert.equal((await watch.end()).live_bytes, liveAtEnd(hoard.file));
    assert.equal(watch.reports.filter((report) => !report.running).length, 1);
  });

  test("an owner's change reaches back into the part before", async (t) => {
    const hoard = await startHoard(t, ["--rate", "1e-2", "--max-size", "2MB", "--snapshot", "none"]);
    const watch = watchJson(t, hoard.file, withNames());
    snapshot(hoard.pid, "first");
    await rotate(hoard, 1);
    await hoard.ask("log 1");
    snapshot(hoard.pid, "second");
    const { owners } = (await watch.until((report) => report.snapshot?.name === "second")).snapshot;
    const changed = owners.filter((owner) => owner.name.startsWith("Hoard") && owner.delta_bytes !== 0);
    assert.deepEqual(
      changed.map((owner) => [owner.name, owner.delta_bytes]),
      [["Hoard.journal", 1e6]],
    );
  });

  test("the pid of run sums its processes while they live, and a program's pid has that one alone", async (t) => {
    const program = await startRecorded(t, [obedient(compilers[0])], [...RATE, "--snapshot", "none"]);
    const [all, parent] = [watchJson(t, program.child.pid), watchJson(t, program.pid)];
    const fork = await program.ask("keep first 8", "fork", "keep second 24");

    // Each bound is many errors from the sizes on both sides of it.
    const has = (processes, megabytes) => (report) =>
      report.processes === processes && Math.abs(report.live_bytes - megabytes * 1e6) < 4e6;
    assert.equal((await all.until(has(2, 32))).pid, fork);
    await parent.until(has(1, 8));
    await program.ask("exit");
    await all.until(has(1, 8));
    await program.finish();
    await Promise.all([all.end(), parent.end()]);
  });

  test("what standby does not sample is unknown, and a killed program ends it", async (t) => {
    const hoard = await startHoard(t, RATE);
    const watch = watchJson(t, hoard.file);
    assert.equal((await watch.until((report) => report.live_bytes > 0)).has_stood_by, false);
    holdfastText(["control", `${hoard.pid}`, "stop"]);
    const off = await watch.until((report) => !report.sampling);
    assert.deepEqual([off.live_bytes, off.allocated_bytes_per_second, off.growth], [null, null, null]);
    assert.match(holdfastText(["watch", hoard.file, "-n", "1"]), /live unknown {2}allocation unknown {2}GC unknown/);
    holdfastText(["control", `${hoard.pid}`, "start"]);
    await watch.until((report) => report.sampling && report.has_stood_by);
    assert.match(holdfastText(["watch", hoard.file, "-n", "1"]), /live >\d/);

    await hoard.kill();
    const last = await watch.end();
    assert.equal(last.running, false);
    assert.match(last.warnings.join(), /did not finish its recording/);
  });

  test("the GC's share and the rate of allocation are those of the last five seconds", async (t) => {
    const hoard = await startHoard(t, [...RATE, "--timeline", "--snapshot", "none"]);
    const watch = watchJson(t, hoard.file);
    await watch.until(
      (report) => report.gc_percent > 0,
      () => hoard.ask("churn 10"),
    );
    await hoard.finish();
    const followed = await watch.end();
    const report = holdfastJson(["watch", hoard.file]);
    assert.equal(followed.live_bytes, report.live_bytes);

    // Both spans are made of whole tenths of a second: the GC's of the recording's time, the other of the clock's.
    const start = hoard.info().start_unix_us;
    const end = report.unix_us - start;
    const tenth = (microseconds) => Math.floor(microseconds / 1e5) * 1e5;

    const since = Math.max(tenth(report.unix_us - 5e6) - start, 0);
    const { total_bytes } = holdfastJson(["top", hoard.file, "--allocated", `${since}us..`]);
    const rate = (total_bytes * 1e6) / (end - since);
    assert.ok(Math.abs(report.allocated_bytes_per_second - rate) <= rate / 50, `${JSON.stringify(report)} for ${rate}`);

    const pauses = holdfastJson(["gc", hoard.file, "--pauses", "1000000"]).longest_pauses.map((pause) => [
      pause.start_ns / 1e3,
      (pause.start_ns + pause.duration_ns) / 1e3,
    ]);
    const to = Math.max(end, ...pauses.map(([, stop]) => stop));
    const shareSince = (from) =>
      (100 * pauses.reduce((sum, [begin, stop]) => sum + Math.max(stop - Math.max(begin, from), 0), 0)) / (to - from);

    // The GC's last event may come a little after its last pause, in the next tenth.
    const shares = [0, 1e5].map((later) => shareSince(tenth(Math.max(to + later - 5e6, 0))));
    assert.ok(
      report.gc_percent >= Math.min(...shares) * 0.8 && report.gc_percent <= Math.max(...shares) * 1.02,
      `${report.gc_percent} for ${shares}`,
    );
  });
});
