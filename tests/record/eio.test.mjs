// An unmodified Eio server and its clients on loopback, recorded live.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { holdfastJson, holdfastText } from "../support/command.mjs";
import { ctfEvents, exportCtf } from "../support/ctf.mjs";
import { compile, compilers, runTool, temporaryDirectory } from "../support/ocaml.mjs";

// Of the compilers that the tests use, only Debian's 5.4 comes with Eio.
const compiler = compilers.find((candidate) => candidate.name === "5.4");
const skip = !compiler && "this compiler has no Eio";

/** `of` gives the events of one kind, and `named` the task or object that has a label. */
function readTimeline(recording) {
  const events = ctfEvents(exportCtf(recording));
  const of = (kind) => events.filter((event) => event.kind === kind);
  const named = (label) => of("label").find((event) => event.name === label).task;
  const creator = (id) => [...of("create"), ...of("create_object")].find((event) => event.other === id).task;
  return { events, of, named, creator };
}

function checkPromise({ of, named, creator }) {
  const opened = named("opened");
  const tasks = (kind) => of(kind).flatMap((event) => (event.other === opened ? [event.task] : []));
  const handlers = of("create").flatMap((event) => (event.task === named("run_server") ? [event.other] : []));
  assert.equal(handlers.length, 3);
  assert.deepEqual(tasks("wait").sort(), handlers.sort());
  assert.deepEqual(tasks("read").sort(), handlers);
  assert.deepEqual(tasks("resolve"), [creator(named("shop"))]);
}

function checkClients({ of, named, creator }) {
  for (const item of ["tea", "bread", "piano"]) {
    const order = named(`order ${item}`);
    const client = creator(order);
    assert.equal(creator(client), named("shop"));
    assert.ok(of("resolve").some((event) => event.task === client && event.other === order));
    assert.ok(of("read").some((event) => event.task === creator(named("shop")) && event.other === client));
  }
  const race = of("create_object").find(({ task, name }) => task === creator(named("order piano")) && name === "any");
  assert.ok(of("cancel").some((event) => event.other === race.other));
  assert.deepEqual(
    of("fail").map((event) => event.other),
    [named("doomed")],
  );
}

function checkDomains({ events, of, named, creator }) {
  const spans = of("begin").filter((event) => event.span === "user" && event.name.startsWith("price "));
  assert.deepEqual(spans.map((span) => span.name).sort(), ["price bread", "price tea"]);
  for (const span of spans) {
    assert.notEqual(span.lane, 0);
    assert.equal(events.slice(events.indexOf(span) + 1).find((event) => event.task === span.task).kind, "end");
    const spawned = of("signal").find((event) => event.other === span.task);
    assert.equal(creator(spawned.task), named("run_server"));
  }
}

// Where the kernel has no io_uring, Eio's own choice is also posix.
for (const backend of ["", "posix"]) {
  test(`fibers, switches, promises and domains reach the timeline: ${backend || "default"} backend`, { skip }, () => {
    const program = compile(compiler, { sources: ["tests/record/eio/shop.ml"], packages: ["eio_main"] });
    const recording = join(temporaryDirectory(), "eio.holdfast");
    const env = { ...process.env, EIO_BACKEND: backend };
    const stdout = holdfastText(["run", "--quiet", "--timeline", "-o", recording, "--", program], { env });
    assert.deepEqual([stdout, runTool(program, [], { env })], Array(2).fill("3\n5\nno answer\n"));

    const timeline = readTimeline(recording);
    checkPromise(timeline);
    checkClients(timeline);
    checkDomains(timeline);
    assert.ok(timeline.of("begin").some((event) => event.span === "sleep" && event.lane === 0));

    const info = holdfastJson(["info", recording]);
    assert.deepEqual(info.warnings, []);
    assert.deepEqual([info.timeline.tasks, info.timeline.unresolved], [timeline.of("create").length, 0]);
  });
}

test("a snapshot finds what the stack of a suspended fiber holds", { skip }, () => {
  const source = `
    let[@inline never] hold wake = let held = Array.make 500_000 0 in Eio.Promise.await wake; Array.length held
    let () = Eio_main.run @@ fun _ ->
      let wake, waker = Eio.Promise.create () in
      Eio.Fiber.both (fun () -> print_int (hold wake)) (fun () -> Holdfast.snapshot "held"; Eio.Promise.resolve waker ())`;
  const program = compile(compiler, { sources: { "fibers.ml": source }, packages: ["eio_main", "holdfast"] });
  const recording = join(temporaryDirectory(), "eio.holdfast");
  assert.equal(holdfastText(["run", "--quiet", "--rate", "1", "-o", recording, "--", program]), "500000");
  const { paths, total_bytes: bytes } = holdfastJson(["why", recording, "^Fibers.hold$", "--at", "held"]);
  assert.ok(bytes >= 4_000_008 && bytes < 4_001_000, `${bytes} bytes`);
  assert.ok(paths[0].steps.some((step) => /Fibers\.hold/.test(step.name)));
});
