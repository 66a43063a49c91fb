// A program that has limits, gives up rights or looks at itself runs as it would without the recorder.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { assertRefused, binary, holdfastJson } from "../support/command.mjs";
import { cpuSamples } from "../support/cpu.mjs";
import { compile, compilers, temporaryDirectory } from "../support/ocaml.mjs";
import { assertOneMessage, info, MB, record, recorded, runAlone } from "./recording/support.mjs";
import { cases } from "./surroundings/support.mjs";

const timeline = ["--timeline", "--snapshot", "none"];
const needsRoot = { skip: process.getuid() !== 0 && "only root can give up its rights" };
const needsNamespaces = { skip: spawnSync("unshare", ["-Urm", "true"]).status !== 0 && "namespaces are not allowed" };

/** A command line that runs `commandLine` after a shell script, in a mount namespace of its own. */
const withMounts = (script, commandLine) => [
  "unshare",
  "-Urm",
  "sh",
  "-c",
  `${script} && exec "$@"`,
  "sh",
  ...commandLine,
];
const withLimit = (limit, commandLine) => ["sh", "-c", `ulimit ${limit} && exec "$@"`, "sh", ...commandLine];

/** The files of a control group, of both versions, that has so many bytes left. They limit nothing. */
const groupWithRoom = (bytes) =>
  `mount -t tmpfs none /sys/fs/cgroup && (cd /sys/fs/cgroup && mkdir memory &&
   echo ${1000 * MB} | tee memory.max >memory/memory.limit_in_bytes &&
   echo ${1000 * MB - bytes} | tee memory.current >memory/memory.usage_in_bytes)`;

function assertSameOutput(commandLine, flags) {
  const { status, stdout, file } = record(commandLine, flags);
  const plain = runAlone(commandLine);
  assert.deepEqual([status, stdout], [plain.status, plain.stdout]);
  return file;
}

for (const compiler of compilers) {
  const { version } = compiler;
  const program = (...args) => [cases(compiler), ...args];

  test(`${version}: snapshots take none of the children's time`, () => {
    assert.ok(info(assertSameOutput(program("times"))).snapshots.length > 0);
  });

  test(`${version}: a program can enter new namespaces`, needsNamespaces, () => {
    assertSameOutput([cases(compiler, "linked"), "user-namespace"], ["--cpu", "--timeline"]);
    assertSameOutput(program("user-namespace"), ["--cpu"]);
    assertSameOutput(program("process-namespace"));
  });

  test(`${version}: a thread that waits for signals gets none of the CPU sampler's`, () => {
    assertSameOutput(program("wait-for-signal"), ["--cpu"]);
  });

  test(`${version}: --cpu falls back to the timer where a filter kills for perf events`, () => {
    const file = recorded(program("without-perf-events", ...program("compute")), ["--cpu"]);
    assert.ok(cpuSamples(file) > 0);
    assert.match(info(file).warnings.join(), /kernel's tick/);
    recorded(program("thread-without-perf-events"), ["--cpu"]);
  });

  test(`${version}: --cpu-frequency sets the period`, () => {
    const file = recorded(program("compute"), ["--cpu-frequency", "100", "--snapshot", "none"]);
    const samples = cpuSamples(file);
    assert.ok(samples >= 1 && samples <= 30, `${samples} samples in 0.1 s`);
  });

  test(`${version}: under a limit on address space, 12 MB are enough for all but the snapshots`, () => {
    const plainKilobytes = Number(runAlone(program("address-space")).stdout);
    const { status, stderr, file } = record(withLimit(`-v ${plainKilobytes + 12_000}`, program("address-space")), [
      "--cpu",
    ]);
    assert.equal(status, 0, stderr);
    assert.match(stderr, /^(holdfast: a snapshot was skipped.*memory.*\n)?$/);
    assert.ok(cpuSamples(file) > 0);
  });

  test(`${version}: a snapshot that would pass the control group's limit is skipped`, needsNamespaces, () => {
    const run = (room) => record(withMounts(groupWithRoom(room), program("keep", "20")), ["--snapshot", "exit"]);
    for (const room of [2 * MB, 8 * MB]) {
      const { status, stderr, file } = run(room);
      assertOneMessage(stderr, /a snapshot was skipped.*memory/);
      assert.deepEqual([status, info(file).snapshots], [0, []]);
    }
    const { stderr, file } = run(70 * MB);
    assert.deepEqual([stderr, info(file).snapshots.length], ["", 1]);
  });

  if (!compiler.hasDomains) continue;

  test(`${version}: with --timeline, a worker that has given up its rights runs`, needsRoot, () => {
    const file = assertSameOutput(program("unprivileged-worker"), timeline);
    const worker = `${info(file).processes[1].pid}`;
    assert.ok(holdfastJson(["gc", file, "--process", worker]).pauses > 0);
    const { stdout, stderr } = record(program("unprivileged-worker", temporaryDirectory()), timeline);
    assert.equal(stdout, "worker: exit 0\n");
    assertOneMessage(stderr, /timeline lacks the GC.*no directory/);
  });

  test(`${version}: the timeline needs no room in TMPDIR`, needsNamespaces, () => {
    const TMPDIR = temporaryDirectory();
    const run = [binary, "run", "-q", ...timeline, "-o", "out.holdfast", "--", ...program("collections")];
    const result = runAlone(withMounts('mount -t tmpfs -o size=300k none "$TMPDIR"', run), { TMPDIR });
    assert.deepEqual([result.status, result.stdout, result.stderr], [0, "ok", ""]);
    assert.ok(holdfastJson(["gc", `${result.directory}/out.holdfast`]).pauses > 0);
  });

  test(`${version}: under a limit on file sizes, the timeline does without the runtime's events`, () => {
    const { status, stderr } = record(withLimit("-f 10000", program("keep", "1")), timeline);
    assert.equal(status, 0);
    assertOneMessage(stderr, /timeline lacks the GC.*limits/);
  });

  test(`${version}: a program that starts its own rings finds them in its directory`, () => {
    const main = `Runtime_events.start (); Gc.minor (); ignore (Sys.opaque_identity (List.init 200_000 Fun.id));
      print_string (string_of_bool (Sys.file_exists (string_of_int (Unix.getpid ()) ^ ".events")))`;
    const executable = compile(compiler, { sources: { "main.ml": main }, packages: ["unix", "runtime_events"] });
    const { stdout, file, directory } = record([executable], timeline);
    assert.deepEqual([stdout, readdirSync(directory)], ["true", ["out.holdfast"]]);
    assert.ok(holdfastJson(["gc", file]).pauses > 0);
  });
}

test("a frequency is a whole number within bounds", () => {
  assertRefused(["run", "--cpu-frequency", "0", "--", "true"], 2, /--cpu-frequency: "0" is not a frequency/);
});
