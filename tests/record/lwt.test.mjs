// The instrumentation backend holdfast.lwt, on Debian's stock Lwt.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { holdfastJson, holdfastText } from "../support/command.mjs";
import { ctfEvents, exportCtf } from "../support/ctf.mjs";
import { compile, compilers, root, runTool, temporaryDirectory } from "../support/ocaml.mjs";
import { startView } from "../support/view.mjs";

// Debian's libraries serve only Debian's own compiler.
const compiler = compilers.find((candidate) => candidate.tool("ocamlopt") === "/usr/bin/ocamlopt");
const lwtVersion = compiler?.run("ocamlfind", ["query", "-format", "%v", "lwt"]).trim();
let env;
let project;
let plain;
let traced;

function install() {
  const prefix = temporaryDirectory();
  compiler.run(join(root, "scripts/install-lwt-backend"), [prefix], { env: compiler.envWithLibraries });
  env = { ...compiler.envWithLibraries, OCAMLPATH: `${prefix}/lib:${compiler.envWithLibraries.OCAMLPATH}` };
}

function workspace(source) {
  const directory = temporaryDirectory();
  cpSync(join(root, source), directory, { recursive: true });
  return directory;
}

function build(directory, name, ...flags) {
  const built = `_build${flags.length}`;
  const options = ["--root", ".", "--build-dir", join(directory, built), ...flags];
  compiler.run("dune", ["build", ...options, name], { cwd: directory, env });
  return join(directory, built, "default", name);
}

function record(...command) {
  const recording = join(temporaryDirectory(), "lwt.holdfast");
  const stdout = holdfastText(["run", "--quiet", "--timeline", "-o", recording, "--", ...command]);
  return { recording, stdout };
}

/** `told` gives the events of one kind as "TASK > OTHER". */
function labelledEvents(recording) {
  const events = ctfEvents(exportCtf(recording));
  const labels = new Map(events.filter((event) => event.kind === "label").map((event) => [event.task, event.name]));
  const told = (kind) =>
    events
      .filter((event) => event.kind === kind)
      .map((event) => `${labels.get(event.task) ?? "-"} > ${labels.get(event.other)}`);
  return { events, labels, told };
}

describe(`Lwt ${lwtVersion} on OCaml ${compiler?.name}`, { skip: !compiler && "this compiler has no Lwt" }, () => {
  before(() => {
    install();
    project = workspace("tests/record/lwt");
    plain = build(project, "main.exe");
    traced = build(project, "main.exe", "--instrument-with", "holdfast.lwt");
  });

  test("off, the executable is the one that a project without the stanza builds", () => {
    const directory = workspace("tests/record/lwt");
    const withStanza = readFileSync(build(directory, "main.exe"));
    for (const file of ["dune", "steps/dune"].map((name) => join(directory, name))) {
      writeFileSync(file, readFileSync(file, "utf8").replace(/\(instrumentation\s+\(backend holdfast.lwt\)\)/g, ""));
    }
    rmSync(join(directory, "_build0"), { recursive: true });
    assert.ok(readFileSync(build(directory, "main.exe")).equals(withStanza));
  });

  test("on, every function behaves as Lwt's, recording or not", () => {
    for (const scenario of ["story", "rest"]) {
      const expected = runTool(plain, [scenario]);
      assert.equal(runTool(traced, [scenario]), expected);
      assert.equal(record(traced, scenario).stdout, expected);
    }
  });

  test("the timeline tells who waited for, read and resolved whom", () => {
    const { recording } = record(traced, "story");
    const { events, labels, told } = labelledEvents(recording);

    assert.deepEqual(told("wait").sort(), [
      "broken > doubled",
      "caught > passed on",
      "chained > doubled",
      "doubled > input",
      "joined > caught",
      "joined > chained",
      "passed on > broken",
    ]);
    assert.deepEqual(told("read").sort(), [
      "broken > doubled",
      "caught > passed on",
      "chained > doubled",
      "doubled > input",
      "joined > caught",
      "joined > later",
      "passed on > broken",
    ]);
    assert.deepEqual(told("resolve"), [
      "- > input",
      "doubled > doubled",
      "caught > caught",
      "- > later",
      "joined > joined",
      "- > main",
    ]);
    assert.deepEqual(told("merge"), ["chained > later"]);
    assert.deepEqual(told("fail"), ["broken > broken", "passed on > passed on"]);
    assert.deepEqual(told("cancel"), ["- > cancelled"]);

    const created = (label) => events.find((event) => event.kind === "create" && labels.get(event.other) === label);
    const origins = ["input", "doubled", "chained", "main"]
      .map(created)
      .map(({ name, file, line }) => `${name} ${file}:${line}`);
    assert.deepEqual(origins, [
      "wait main.ml:6",
      "map steps/steps.ml:3",
      "bind main.ml:10",
      "Lwt_unix.sleep main.ml:24",
    ]);
    assert.ok(events.some((event) => event.kind === "begin" && event.span === "sleep"));

    const { timeline } = holdfastJson(["info", recording]);
    assert.deepEqual(
      [timeline.events, timeline.tasks, timeline.failed, timeline.unresolved],
      [events.length, 11, 3, 1],
    );
    assert.ok(!readFileSync(recording).includes("secret"));
  });

  test("each chain of waits leads to the step that truly held its promise up", async (context) => {
    const { recording } = record(build(project, "waits.exe", "--instrument-with", "holdfast.lwt"));
    const { api, stop } = await startView([recording]);
    context.after(stop);
    const listed = async (state) => (await api("timeline/tasks", { state, order: "duration" })).tasks;
    const labelled = (await listed("labelled")).filter(({ name }) => name !== "main");
    const named = (name) => labelled.find((task) => task.name === name);
    assert.equal(labelled.length, 18);
    const lengths = labelled.map((task) => task.end_ns - task.start_ns);
    assert.deepEqual(
      lengths,
      lengths.toSorted((first, second) => second - first),
    );

    const slow = (await api("timeline/tasks", { search: "^slow$" })).tasks;
    assert.equal(slow.length, 17);
    for (const task of labelled.filter(({ name }) => name !== "request stuck")) {
      const during = slow.filter(({ start_ns, end_ns }) => end_ns > task.start_ns && start_ns < task.end_ns);
      assert.equal(during.length, 1, task.name);
      assert.ok(during[0].end_ns <= task.end_ns, `${task.name} ends after its slow step`);
      const { chain } = await api("timeline/task", { task: task.task });
      assert.ok(
        chain.some((step) => step.task === during[0].task),
        `${task.name}: ${chain.map(({ name }) => name).join(" < ")}`,
      );
    }

    assert.deepEqual(await listed("failed"), [named("request bad")]);
    assert.equal((await api("timeline/task", { task: named("request bad").task })).failure, "Failure");
    assert.ok((await listed("unresolved")).some(({ name }) => name === "request stuck"));
    const { stuck_on } = await api("timeline/task", { task: named("request stuck").task });
    assert.match(stuck_on.at(-1).name, /^Lwt_condition\.wait waits\.ml:\d+$/);

    const second = await api("timeline/tasks", { state: "labelled", order: "duration", offset: 2, limit: 3 });
    assert.deepEqual(second.tasks, (await listed("labelled")).slice(2, 5));
  });

  test("code that Lwt_direct resumes behaves the same, and is traced", { skip: lwtVersion?.startsWith("5") }, () => {
    assert.equal(runTool(build(project, "direct.exe"), []), "41");
    const { recording, stdout } = record(build(project, "direct.exe", "--instrument-with", "holdfast.lwt"));
    assert.equal(stdout, "41");
    const { told } = labelledEvents(recording);
    assert.deepEqual(
      told("read").filter((edge) => !edge.startsWith("-")),
      ["doubled > input", "main > direct"],
    );
    assert.equal(holdfastJson(["info", recording]).timeline.unresolved, 0);
  });

  test("a recursive loop stays in constant space", () => {
    assert.ok(Number(record(traced, "loop").stdout) < 2000);
  });

  test("a client and a server on loopback, merged by babeltrace2 with another run on the wall clock", () => {
    const shop = build(workspace("examples/lwt"), "shop.exe", "--instrument-with", "holdfast.lwt");
    const started = Date.now() / 1000;
    const { recording, stdout } = record(shop);
    assert.equal(stdout, "tea: 3 at 3\nmilk: 3 at 4\npiano: no answer\nbread: 3 at 5\n");

    const [first, second] = [recording, record(traced, "story").recording].map((path) => exportCtf(path));
    const events = ctfEvents(first);
    assert.ok(events[0].seconds > started - 1 && events.at(-1).seconds < Date.now() / 1000 + 1);
    assert.ok(events.some((event) => event.kind === "label" && event.name === "order piano"));
    assert.ok(events.some((event) => event.kind === "fail" && event.name === "Lwt_unix.Timeout"));
    assert.deepEqual(ctfEvents(second, first), [...events, ...ctfEvents(second)]);
  });

  test("an Lwt with another layout or version is refused by the check that the build runs", () => {
    const checker = (sources, options) => {
      const own = ["layout.ml", "check_layout.ml"].map((name) => [
        name,
        readFileSync(join(root, "recorder/ocaml/lwt/check", name), "utf8"),
      ]);
      return compile(compiler, { sources: { ...sources, ...Object.fromEntries(own) }, ...options });
    };
    const stock = checker({}, { packages: ["lwt"] });
    for (const version of [lwtVersion, ""]) {
      assert.equal(runTool(stock, [version]), `lwt${lwtVersion[0]}`);
    }

    const other = checker({
      "lwt.ml": `type 'a t = { mutable waiters : (unit -> unit) list; mutable result : 'a option } type 'a u = 'a t
      let return result = { waiters = []; result = Some result } let fail (_ : exn) = { waiters = []; result = None }
      let wait () = let promise = fail Exit in (promise, promise) let bind _ _ = fail Exit
      let choose = List.hd let wakeup promise result = promise.result <- Some result`,
    });
    for (const result of [spawnSync(stock, ["7.0.0"]), spawnSync(other, ["5.6.1"])]) {
      assert.equal(result.status, 1);
      assert.match(String(result.stderr), /does not know how Lwt \S+ represents promises/);
    }
  });
});
