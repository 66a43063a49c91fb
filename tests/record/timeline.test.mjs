// Recording a timeline.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { holdfastJson } from "../support/command.mjs";
import { compile, compilers, temporaryDirectory } from "../support/ocaml.mjs";
import { info, program, record, recorded, runAlone } from "./recording/support.mjs";

const timeline = ["--timeline", "--snapshot", "none"];
const gc = (file, ...flags) => holdfastJson(["gc", file, "--limit", "all", ...flags]);
const phase = (report, name) => report.phases.find((candidate) => candidate.name === name);

for (const compiler of compilers) {
  const spans = () => program(compiler, "linked", "spans.ml");

  test(`${compiler.version}: spans and counters are recorded without --timeline, a fork's too`, () => {
    const file = recorded([spans()]);
    const eventsPerRequest = 1 + 3 * 2;
    assert.equal(info(file).timeline.events, 21 * eventsPerRequest);
    assert.deepEqual([info(file).processes.length, info(file).warnings, gc(file).pauses], [2, [], 0]);
    assert.match(readFileSync(file, "latin1"), /served.*request.*parse.*fail/s);
  });

  for (const form of ["linked", "bytecode"]) {
    test(`${compiler.version}, ${form}: each minor collection is on the timeline, and no file is left`, () => {
      const variables = { HOLDFAST: "own.holdfast", HOLDFAST_TIMELINE: "1", HOLDFAST_SNAPSHOT: "none" };
      const { directory, stdout, stderr } = runAlone([program(compiler, form, "spans.ml")], variables);
      assert.deepEqual([readdirSync(directory), stderr], [["own.holdfast"], ""]);
      const file = join(directory, "own.holdfast");
      const { processes, warnings } = info(file);
      assert.deepEqual([processes.length, warnings], [2, []]);

      const [parent, child] = processes.map(({ pid }) => gc(file, "--process", `${pid}`));
      // One can fall outside the part of the program that counts.
      assert.ok(Number(stdout) >= 25 && Math.abs(phase(parent, "minor").count - Number(stdout)) <= 1, stdout);
      assert.ok(phase(parent, "major").count > 0);
      assert.ok(phase(child, "minor").count >= 1);
    });
  }

  test(`${compiler.version}: an unmodified program and its children have a timeline`, () => {
    const { file, directory, stderr } = record([program(compiler, "preloaded"), "children"], timeline);
    assert.deepEqual([readdirSync(directory), stderr, info(file).warnings], [["out.holdfast"], "", []]);
    // 36 MB pass through minor heaps of 2 MB, in four processes.
    assert.ok(phase(gc(file), "minor").count >= 14);
    assert.equal(new Set(gc(file).domains.map(({ pid }) => pid)).size, 4);
  });
}

for (const compiler of compilers.filter((candidate) => candidate.hasDomains)) {
  let built;
  const ownEvents = () => {
    built ??= compile(compiler, { sources: ["tests/record/recording/own_events.ml"], packages: ["runtime_events"] });
    return built;
  };

  test(`${compiler.version}: gc agrees with the program's own consumer, to the nanosecond`, () => {
    const { file, stdout, stderr } = record([ownEvents()], timeline);
    const report = gc(file);
    const { count, total_ns: total } = phase(report, "minor");
    assert.deepEqual([`${count} ${total}`, stderr, report.gaps], [stdout, "", 0]);
    assert.ok(report.domains.length >= 2);
    assert.match(readFileSync(file, "latin1"), /tick/);
  });

  test(`${compiler.version}: an overrun ring leaves gaps`, () => {
    const file = recorded([ownEvents(), "flood"], timeline, { env: { OCAMLRUNPARAM: "e=8" } });
    assert.ok(info(file).timeline.gaps > 0);
    assert.ok(gc(file).gaps > 0);
  });

  test(`${compiler.version}: rings that the user asked to keep are kept, and hold the same`, () => {
    const kept = temporaryDirectory();
    const env = { OCAML_RUNTIME_EVENTS_DIR: kept, OCAML_RUNTIME_EVENTS_PRESERVE: "1" };
    const file = recorded([ownEvents()], timeline, { env });
    const [rings] = readdirSync(kept);
    assert.deepEqual(phase(gc(join(kept, rings)), "minor"), phase(gc(file), "minor"));
  });

  test(`${compiler.version}: the example's domains all pause`, () => {
    const executable = compile(compiler, { sources: ["examples/domains.ml"] });
    const { domains } = gc(recorded([executable, "20000"], timeline));
    assert.ok(domains.length >= 2 && domains.every(({ pauses }) => pauses > 0));
  });
}
