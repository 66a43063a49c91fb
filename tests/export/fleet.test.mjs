// Profiles by interval, from a whole file and from one that grows, as Go's pprof reads them.
import assert from "node:assert/strict";
import { once } from "node:events";
import {
  appendFileSync,
  existsSync,
  linkSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { holdfastJson, spawnHoldfast } from "../support/command.mjs";
import { exported, SHOP, sumsByName, TRACE, topBy, WITH_CPU } from "../support/exports.mjs";
import { startHoard } from "../support/hoard.mjs";
import { compile, compilerFor, temporaryDirectory } from "../support/ocaml.mjs";
import { pprof, pprofTop } from "./consumers.mjs";

const profilesIn = (directory) =>
  (existsSync(directory) ? readdirSync(directory) : [])
    .filter((name) => name.endsWith(".pb.gz"))
    .sort()
    .map((name) => join(directory, name));

const nanoseconds = (date, fraction) => BigInt(Date.parse(`${date}Z`)) * 1000000n + BigInt(fraction.padEnd(9, "0"));

/** When a profile starts, in nanoseconds since 1970. Its name must say the same. */
function startOf(path) {
  const [, day, time, fraction = ""] = pprof("-raw", path).match(/^Time: (\S+) ([\d:]+)(?:\.(\d+))? /m);
  const name = `${day.replaceAll("-", "")}T${time.replaceAll(":", "")}.${fraction.padEnd(9, "0")}Z.pb.gz`;
  assert.ok(path.endsWith(`-${name}`), `${path} starts at ${name}`);
  return nanoseconds(`${day}T${time}`, fraction);
}

test("each interval has what was allocated during it, what was live at its end, its time and the labels", () => {
  const profiles = profilesIn(exported(TRACE, "pprof", ["--every", "3ms", "--label", "service_name=shop"]));
  const starts = profiles.map(startOf);
  assert.equal(starts[0], readFileSync(TRACE).readBigUInt64LE(8) * 1000n);
  assert.ok(profiles.length >= 4);
  for (const [index, path] of profiles.entries()) {
    const from = `${starts[index] - starts[0]}ns`;
    const to = starts[index + 1] ? `${starts[index + 1] - starts[0] - 1n}ns` : "end";
    const flat = (type) => pprofTop(path, type, "-tagfocus=service_name=shop").flat;
    const top = (...flags) =>
      sumsByName(holdfastJson(["top", TRACE, "--limit", "all", ...flags]).rows.map((row) => [row.name, row.bytes]));
    assert.deepEqual(flat("alloc_space"), top("--allocated", `${from}..${to}`));
    assert.deepEqual(flat("inuse_space"), top("--at", to));
    if (index > 0) assert.equal(starts[index] % 3000000n, 0n);
  }
  assert.match(pprof("-top", profiles[1]), /^Duration: 3ms,/m);
});

test("the intervals of CPU samples add up to the whole", () => {
  const profiles = profilesIn(exported(WITH_CPU, "pprof", ["--every", "20ms", "--cpu"]));
  assert.ok(profiles.length > 3 && profiles.every((path) => /\/cpu-[^/]*$/.test(path)));
  assert.deepEqual(pprofTop(profiles, "samples").flat, topBy("samples", WITH_CPU, ["--cpu"]));
});

async function until(condition) {
  for (let tries = 0; !condition(); tries++) {
    assert.ok(tries < 600, `still false: ${condition}`);
    await sleep(200);
  }
}

/** Runs `use` while `path` is followed, and gives it functions for the profiles and the messages so far, and the follower. */
async function whileFollowing(path, flags, use) {
  const directory = join(temporaryDirectory(), "profiles");
  const follower = spawnHoldfast(["export", path, "--to", "pprof", ...flags, "--follow", "-o", directory]);
  const exit = once(follower, "exit");
  let errors = "";
  follower.stderr.on("data", (text) => {
    errors += text;
  });
  try {
    await until(() => existsSync(path) || errors.includes("waiting for it"));
    await use(
      () => {
        assert.equal(follower.exitCode, null, errors);
        return profilesIn(directory);
      },
      () => errors,
      follower,
    );
  } finally {
    follower.kill();
    await exit;
  }
}

/** Waits until the profiles hold as many allocated bytes as the inputs, and then compares them by function. */
async function assertCatchesUp(profiles, inputs) {
  const expected = topBy("bytes", inputs);
  const total = (sums) => Object.values(sums).reduce((sum, bytes) => sum + bytes, 0);
  let count = 0;
  let found = {};
  await until(() => {
    const paths = profiles();
    if (paths.length > count) found = pprofTop(paths, "alloc_space").flat;
    count = paths.length;
    return total(found) >= total(expected);
  });
  assert.deepEqual(found, expected);
}

describe("following", { concurrency: true }, () => {
  test("a file is waited for, read as it grows, and finished after it has been renamed", () => {
    const path = join(temporaryDirectory(), "app.holdfast");
    const bytes = readFileSync(SHOP);
    return whileFollowing(path, ["--every", "20ms"], async (profiles) => {
      writeFileSync(path, bytes.subarray(0, bytes.length / 2));
      await until(() => profiles().length > 0);
      renameSync(path, `${path}.1`);
      appendFileSync(`${path}.1`, bytes.subarray(bytes.length / 2));
      writeFileSync(path, readFileSync(WITH_CPU));
      await assertCatchesUp(profiles, [SHOP, WITH_CPU]);
    });
  });

  test("a part that came and went unseen is found under its older name", async (t) => {
    const hoard = await startHoard(t, ["--rate", "1e-2", "--max-size", "2MB", "--snapshot", "none"]);
    const older = hoard.file.replace(/holdfast$/, "older.holdfast");
    const first = join(hoard.directory, "first.holdfast");
    linkSync(hoard.file, first);
    await whileFollowing(hoard.file, ["--every", "100ms"], async (profiles, _, follower) => {
      await until(() => profiles().length > 0);
      follower.kill("SIGSTOP");
      try {
        const hasRotatedTwice = () =>
          ![undefined, statSync(first).ino].includes(statSync(older, { throwIfNoEntry: false })?.ino);
        while (!hasRotatedTwice()) await hoard.ask("churn 2");
        await hoard.finish();
      } finally {
        follower.kill("SIGCONT");
      }
      await assertCatchesUp(profiles, [first, older, hoard.file]);
    });
  });

  test("a file that is cut and written again counts nothing twice", () => {
    const path = join(temporaryDirectory(), "app.holdfast");
    const bytes = readFileSync(SHOP);
    writeFileSync(path, bytes.subarray(0, bytes.length / 2));
    return whileFollowing(path, ["--every", "20ms"], async (profiles) => {
      await until(() => profiles().length > 0);
      truncateSync(path, 1000);
      await sleep(500);
      appendFileSync(path, bytes.subarray(1000));
      await assertCatchesUp(profiles, [SHOP]);
    });
  });

  test("samples that come after their interval was written give a warning", () => {
    const CPU_EVENTS = 0x0401;
    const chunks = [];
    for (let rest = readFileSync(WITH_CPU); rest.length > 0; rest = rest.subarray(chunks.at(-1).length)) {
      chunks.push(rest.subarray(0, 40 + rest.readUInt32LE(28)));
    }
    const late = chunks.filter((chunk) => chunk.readUInt16LE(6) === CPU_EVENTS);
    const path = join(temporaryDirectory(), "app.holdfast");
    writeFileSync(path, Buffer.concat(chunks.filter((chunk) => !late.includes(chunk))));
    return whileFollowing(path, ["--every", "1s", "--cpu"], async (profiles, messages) => {
      await until(() => profiles().length > 0);
      appendFileSync(path, Buffer.concat(late));
      await until(() => /samples came after/.test(messages()));
      assert.match(messages(), new RegExp(`: ${holdfastJson(["info", WITH_CPU]).cpu.samples} samples came after`));
    });
  });

  test("a service's intervals appear while it is idle, and a rotation loses nothing and counts nothing twice", () => {
    const source = `
      let kept = ref []
      let[@inline never] leak () = kept := Bytes.create 100000 :: !kept
      let[@inline never] serve () = for _ = 1 to 100000 do ignore (Sys.opaque_identity (Bytes.create 100)) done
      let () = try while true do leak (); serve (); print_endline "served"; ignore (read_line ()) done with End_of_file -> ()`;
    const program = compile(compilerFor("4.14"), { sources: { "service.ml": source } });
    const path = join(temporaryDirectory(), "service.holdfast");
    const older = path.replace(/holdfast$/, "older.holdfast");
    return whileFollowing(path, ["--every", "500ms"], async (profiles) => {
      const flags = ["--rate", "0.005", "--max-size", "1MB", "--snapshot", "none", "-o", path];
      const run = spawnHoldfast(["run", ...flags, "--", program], { stdio: ["pipe", "pipe", "ignore"] });
      const exit = once(run, "exit");
      const answers = createInterface({ input: run.stdout })[Symbol.asyncIterator]();
      try {
        await until(() => profiles().length >= 3);
        while (!(await answers.next()).done && !existsSync(older)) run.stdin.write("\n");
      } finally {
        run.stdin.end("\n");
      }
      assert.deepEqual(await exit, [0, null]);
      await assertCatchesUp(profiles, [older, path]);
      const leaked = topBy("bytes", path, ["--at", "end"])["Service.leak"];
      assert.ok(leaked > topBy("bytes", path)["Service.leak"]);
      assert.equal(pprofTop(profiles().at(-1), "inuse_space").flat["Service.leak"], leaked);
    });
  });
});
