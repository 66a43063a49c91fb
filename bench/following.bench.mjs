// The CPU time that a follower spends on a second's worth of new data, after an hour's worth and after a minute's.
import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { spawnHoldfast } from "../tests/support/command.mjs";
import { startHoard } from "../tests/support/hoard.mjs";
import { bestOf, holdfastBinary, printResults } from "./measure.mjs";

// At this rate a megabyte has as many samples as a second of a program that allocates 100 MB/s has by default.
const FLAGS = ["--rate", "1e-2", "--snapshot", "none"];
const REFRESHES = 20;
const INTERVAL_MS = 250;

const FOLLOWERS = {
  watch: (hoard) => ["watch", hoard.file, "--json", "--interval", `${INTERVAL_MS}ms`],
  "export --follow": (hoard) => [
    ...["export", hoard.file, "--to", "pprof", "--follow"],
    ...["--every", `${INTERVAL_MS}ms`, "-o", join(hoard.directory, "profiles")],
  ],
};

const cpuSeconds = (pid) =>
  readdirSync(`/proc/${pid}/task`)
    .map((task) => Number(readFileSync(`/proc/${pid}/task/${task}/schedstat`, "utf8").split(" ")[0]) / 1e9)
    .reduce((sum, seconds) => sum + seconds);

async function feed(hoard, refreshes) {
  for (let refresh = 0; refresh < refreshes; refresh++) {
    await hoard.ask("churn 1");
    await sleep(INTERVAL_MS);
  }
}

async function measureAfter(seconds) {
  const hoard = await startHoard({ after() {} }, FLAGS);
  await hoard.ask(`churn ${seconds - seconds / 60}`);
  await hoard.ask(`keep ${seconds / 60}`);
  const children = Object.values(FOLLOWERS).map((args) => spawnHoldfast(args(hoard), { stdio: "ignore" }));
  const exits = children.map((child) => once(child, "exit"));
  try {
    // They first catch up, and an interval is written two seconds after its end.
    await feed(hoard, REFRESHES + (3000 * Math.log10(seconds)) / INTERVAL_MS);
    const before = children.map((child) => cpuSeconds(child.pid));
    await feed(hoard, REFRESHES);
    const refreshes = children.map((child, index) => (cpuSeconds(child.pid) - before[index]) / REFRESHES);
    return {
      refreshes,
      bytes: statSync(hoard.file).size,
      once: bestOf(2, holdfastBinary, ["top", hoard.file]).cpuSeconds,
    };
  } finally {
    for (const child of children) child.kill();
    await Promise.all([...exits, hoard.finish()]);
  }
}

const minute = await measureAfter(60);
const hour = await measureAfter(3600);
printResults("A refresh after an hour's worth of data, beside one after a minute's", [
  ...Object.keys(FOLLOWERS).map((name, index) => ({
    name,
    ours: hour.refreshes[index] * 1e6,
    peer: minute.refreshes[index] * 1e6,
    atMost: 2,
    unit: "µs",
  })),
  { name: "top, which reads it all", ours: hour.once, peer: minute.once },
  { name: "the recording", ours: hour.bytes, peer: minute.bytes, unit: "bytes" },
]);
