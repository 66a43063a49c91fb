// Snapshots from outside in the states that arm64 makes hard to read: its kernel forgets a stopped thread's system
// call, and its C keeps return addresses anywhere in a frame.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { compile, root, runTool, temporaryDirectory } from "../support/ocaml.mjs";
import { build, heap, largeRoots } from "../support/outside.mjs";
import { compiler, inMachine } from "./machine.mjs";

const awkward = build(compiler, ["awkward_stubs.c", "awkward.ml"]);
const asleep = `wait_for '[ -s output ] && grep -q "(sleeping)" /proc/$started/status'`;
const dumpCores = "echo /tmp/core.%p >/proc/sys/kernel/core_pattern; ulimit -c unlimited";
const snapshot = "holdfast snapshot -q --names off";
const fromCore = `wait $started || trap - EXIT
  ${snapshot} --core /tmp/core.$started --exe "$1" -o core.holdfast; rm /tmp/core.$started`;

function assertHeldByOuter(cwd, name, warning = /^$/) {
  const file = join(cwd, `${name}.holdfast`);
  assert.match(largeRoots(file).join("\n"), /^7 stack Awkward\.outer /m);
  assert.match(heap(file, "root").warnings.join(), warning);
}

test("the last thread to run has ended, in a stripped executable", () => {
  runTool("aarch64-linux-gnu-strip", [awkward, "-o", `${awkward}.stripped`]);
  const { cwd } = inMachine(
    `start "$1" ended; ${asleep}
    wait_for '[ $(ls /proc/$started/task | wc -l) -le ${compiler.hasDomains ? 3 : 2} ]'
    ${snapshot} --pid $started --wait 120s -o ended.holdfast; finish`,
    `${awkward}.stripped`,
  );
  assertHeldByOuter(cwd, "ended");
});

test("a stack that is not exact is named, and keeps its outer frames", () => {
  const { cwd } = inMachine(
    `${dumpCores}; start "$1" noalloc; wait_for '[ -s output ]'
    ${snapshot} --pid $started --wait 50ms -o live.holdfast
    kill -ABRT $started; ${fromCore}`,
    awkward,
  );
  for (const name of ["live", "core"]) assertHeldByOuter(cwd, name, /is not exact: it was in Awkward.between_points/);
});

test("the core of a program that aborts", () => {
  const { cwd } = inMachine(`${dumpCores}; start "$1" abort; ${fromCore}`, awkward);
  assertHeldByOuter(cwd, "core", /exact only up to its call of C/);
});

// A stop makes the kernel fail these with EINTR.
const waiting = compile(compiler, { sources: ["tests/arm64/waiting_stubs.c", "tests/arm64/waiting.ml"] });
const attach = `"$HOLDFAST_BINARY" snapshot -q --names off --pid $started --wait 120s -o /tmp/waiting.$$.$round.holdfast`;
const outputOf = (script, ...args) => inMachine(`${script}; finish; echo $(cat output)`, waiting, ...args).stdout;

for (const call of ["epoll", "read"]) {
  test(`${call} starts again with its first argument`, () => {
    const script = `start "$1" ${call}
      for round in 1 2 3; do
        wait_for '[ $(wc -l <output) = 2 ] || { [ -s output ] && grep -q "(sleeping)" /proc/$started/status; }'
        ${attach}
      done`;
    assert.equal(outputOf(script), "ready readable\n");
  });
}

test("a signal that comes while the process is held still interrupts its call", () => {
  const stopper = join(temporaryDirectory(), "stop_at_ptrace.so");
  const source = join(root, "tests/record/outside/stop_at_ptrace.c");
  runTool("aarch64-linux-gnu-gcc", ["-shared", "-fPIC", "-o", stopper, source]);
  const script = `start "$1" epoll; ${asleep}
    LD_PRELOAD="$2" STOP_AT_PTRACE=4 ${attach} & holder=$!
    wait_for 'grep -q "(stopped)" /proc/$holder/status'
    kill -USR1 $started; kill -CONT $holder; wait $holder`;
  assert.equal(outputOf(script, stopper), "ready interrupted\n");
});
