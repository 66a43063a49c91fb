// Reports on a recording whose program still runs.
import assert from "node:assert/strict";
import { appendFileSync, copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertRefused, holdfast, holdfastJson, holdfastText } from "../support/command.mjs";
import { temporaryDirectory } from "../support/files.mjs";
import { startHoard, withNames } from "../support/hoard.mjs";

const MB = 1e6;

/** Holds 21 MB, and has a try at the peak with at least 10 of them. */
async function startAtPeak(t) {
  const hoard = await startHoard(t);
  await hoard.ask("keep 20");
  while (!(hoard.info().snapshots[0]?.total_bytes > 10 * MB)) await hoard.ask("churn 20");
  assert.ok(hoard.peakBeside());
  return hoard;
}

test("every report uses the peak so far, with names, and says once that the program runs", async (t) => {
  const { file, finish, directory } = await startAtPeak(t);
  const reports = [["explain"], ["heap"], ["why", "Hoard.sessions"], ["inspect", "Hoard.sessions"], ["top"], ["info"]];
  for (const [command, ...rest] of [...reports, ["diff", file], ["check", "--max-owned", "Hoard.sessions=1GB"]]) {
    const { stdout, stderr, status } = holdfast([command, file, ...rest, "--json"], withNames());
    assert.equal(status, 0, stderr);
    assert.equal(stderr, `holdfast: ${file}: the program is still running; this is what has been recorded so far\n`);
    const { running, warnings } = JSON.parse(stdout);
    assert.deepEqual([running, warnings], [true, []], command);
  }
  assert.match(holdfastText(["explain", file], withNames()), /Hoard\.sessions .* Hashtbl of [\d,]+ Hoard\.session\b/);
  const [site] = holdfastJson(["heap", file, "--by", "site"]).rows;
  assert.equal(site.function, "Hoard.login");

  const copy = join(directory, "copy.holdfast");
  holdfastText(["export", file, "--to", "holdfast", "-o", copy]);
  assert.ok(holdfastJson(["heap", copy]).total_bytes > 10 * MB);

  await finish();
  const { stdout, stderr } = holdfast(["info", file, "--json"]);
  const { running, processes, snapshots } = JSON.parse(stdout);
  assert.deepEqual([stderr, running, processes[0].running, snapshots.length], ["", undefined, undefined, 1]);
});

test("without a snapshot, the advice is to take one now", async (t) => {
  const { file, pid, info } = await startHoard(t, ["--snapshot", "exit"]);
  assert.equal(info().processes[0].running, true);
  assertRefused(
    ["heap", file],
    1,
    new RegExp(`has no snapshot yet; take one with \`holdfast snapshot --pid ${pid}\`\n`),
  );
});

test("a chunk that is being written is no damage, but in a copy of the file it is", async (t) => {
  const { file, directory } = await startHoard(t, ["--snapshot", "none"]);
  appendFileSync(file, readFileSync(file).subarray(0, 50));
  const copy = join(directory, "copy.holdfast");
  copyFileSync(file, copy);
  const copied = holdfastJson(["info", copy]);
  assert.equal(copied.running, undefined);
  assert.match(copied.warnings.join(), /did not finish/);
  assert.match(copied.warnings.join(), /ends inside a chunk|damaged chunk/);
  assert.doesNotMatch(holdfastJson(["info", file]).warnings.join(), /ends inside a chunk|did not finish/);
});

test("a killed program is not called running, and its peak is still found", async (t) => {
  const hoard = await startAtPeak(t);
  await hoard.kill();
  const { running, warnings, total_bytes } = holdfastJson(["heap", hoard.file]);
  assert.equal(running, undefined);
  assert.match(warnings.join(), /did not finish/);
  assert.ok(total_bytes > 10 * MB);

  // It counts once, however much of it has been moved into the recording.
  const [recording, peak] = [hoard.file, join(hoard.directory, hoard.peakBeside())].map((path) => readFileSync(path));
  function snapshotsWith(moved, beside) {
    const directory = temporaryDirectory();
    writeFileSync(join(directory, "hoard.holdfast"), Buffer.concat([recording, peak.subarray(0, moved)]));
    writeFileSync(join(directory, hoard.peakBeside()), peak.subarray(0, beside));
    const { snapshots, warnings } = holdfastJson(["info", join(directory, "hoard.holdfast")]);
    return [snapshots.length, warnings.some((warning) => /left out the snapshot "peak"/.test(warning))];
  }
  const firstChunk = 40 + peak.readUInt32LE(28);
  for (const moved of [0, firstChunk, peak.length]) assert.deepEqual(snapshotsWith(moved, peak.length), [1, false]);
  assert.deepEqual(snapshotsWith(0, peak.length - 1), [0, true]);
});
