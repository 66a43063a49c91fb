// docs/production.md, command by command, on servers that are under load on loopback all the while.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { holdfastJson, spawnHoldfast } from "../support/command.mjs";
import { compile, compilers, root } from "../support/ocaml.mjs";
import { until } from "../support/outside.mjs";
import { request, startView } from "../support/view.mjs";

const page = readFileSync(join(root, "docs/production.md"), "utf8");
const commands = [...page.matchAll(/^\$ holdfast (.*?)(?: &)?$/gm)].map(([, line]) => line);

// Debian's libraries serve only Debian's own compiler, and only its 5.4 comes with Eio.
const SERVERS = [
  {
    name: "lwt",
    compiler: compilers.find((candidate) => candidate.tool("ocamlopt") === "/usr/bin/ocamlopt"),
    packages: ["lwt.unix"],
    leak: "Server.shutdown",
    holding: /closure Server\.handle\.\(fun\) at server\.ml:10.*\n.*bytes +\(in draft\)/,
    contents: /Lwt promise with [\d,]+ callbacks/,
  },
  {
    name: "eio",
    compiler: compilers.find((candidate) => candidate.name === "5.4"),
    packages: ["eio_main"],
    leak: "Server.audit",
    holding: /Server\.entry.*\n.*bytes +\(in \.?draft\)/,
    contents: /Server\.entry Eio\S*Stream\.t/,
  },
];

const BATCH = 25;
const DRAFT_BYTES = 1900;

/** Sends requests on one connection, which a restart would break, until it is stopped. */
function startLoad(port) {
  const socket = connect(port, "127.0.0.1");
  const answers = createInterface(socket)[Symbol.asyncIterator]();
  let answered = 0;
  let isStopped = false;
  async function send() {
    for (; !isStopped; await sleep(20)) {
      socket.write("tea\n".repeat(BATCH));
      for (let left = BATCH; left > 0; left--, answered++) assert.equal((await answers.next()).value, "500");
    }
  }
  const sending = send().finally(() => socket.destroy());
  return {
    async serve(count) {
      const wanted = answered + count;
      await until(() => answered >= wanted);
    },
    stop() {
      isStopped = true;
      return sending;
    },
  };
}

async function followPage(t, { name, compiler, packages, leak, holding, contents }) {
  const sources = ["catalogue.ml", `${name}/server.ml`].map((path) => `tests/record/production/${path}`);
  const server = compile(compiler, { sources, packages, threads: true, flags: ["-bin-annot"], name: "server.exe" });
  const options = { cwd: dirname(server), env: compiler.envWithTypeReader };
  const left = [...commands];
  let run;
  function next(command) {
    assert.match(left[0], new RegExp(`^${command} `));
    return left.shift().replace("4242", run?.pid).replace("Server.shutdown", leak).split(" ");
  }
  async function step(command) {
    const child = spawnHoldfast(next(command), options);
    const [stdout, stderr, [status]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, "close"),
    ]);
    assert.equal(status, 0, stderr);
    return stdout + stderr;
  }

  run = spawnHoldfast(next("run"), options);
  const [ended, summary] = [once(run, "close"), text(run.stderr)];
  const [port] = await once(createInterface(run.stdout), "line");
  const load = startLoad(Number(port));
  t.after(() => load.stop().finally(() => run.kill()));
  await load.serve(500);
  assert.equal(holdfastJson(["top", "server.holdfast"], options).total_samples, 0);

  assert.match(await step("control"), /server\.exe +sampling/);

  const watch = spawnHoldfast(next("watch"), options);
  const watched = once(watch, "close");
  let line;
  for await (line of createInterface(watch.stdout)) if (/grows Server\.handle /.test(line)) break;
  watch.kill();
  await watched;
  assert.match(line, /grows Server\.handle /);

  const first = await step("snapshot");
  for (const owner of ["Catalogue.descriptions", leak]) assert.ok(first.includes(`\n  ${owner}`), first);
  await load.serve(1000 + BATCH);
  await step("snapshot");

  const diff = await step("diff");
  assert.match(diff, new RegExp(`OWNER .*\\n  ${leak}\\b.* \\+[\\d.]+ MB .*Server\\.handle`));
  assert.doesNotMatch(diff, /Catalogue/);
  assert.match(await step("why"), holding);
  assert.match(await step("inspect"), contents);

  const view = await startView(next("view").slice(1), options);
  t.after(() => view.stop());
  const before = (await view.api("info")).snapshots.length;
  await load.serve(1000 + BATCH);
  const taken = await request(`${view.url}api/snapshot`, {
    method: "POST",
    headers: { origin: new URL(view.url).origin },
  });
  assert.equal(taken.status, 200, taken.body);
  const [from, to] = (await view.api("info")).snapshots.slice(before - 1).map(({ moment }) => moment);
  const [grown] = (await view.api("heap/diff", { from, to, by: "owner" })).rows;
  assert.ok(grown.name.startsWith(leak) && grown.delta_bytes > 1000 * DRAFT_BYTES, JSON.stringify(grown));

  assert.match(await step("control"), /server\.exe +standing by/);
  assert.deepEqual(left, []);

  await load.serve(BATCH);
  await load.stop();
  run.kill("SIGTERM");
  assert.deepEqual(await ended, [null, "SIGTERM"], await summary);
  const { processes, snapshots } = holdfastJson(["info", "server.holdfast"], options);
  assert.deepEqual([processes.length, snapshots.at(-1).name], [1, "exit"]);
}

for (const server of SERVERS) {
  const skip = !server.compiler && `this compiler has no ${server.packages}`;
  test(`the page leads to the leak of the ${server.name} server, which never stops serving`, { skip }, (t) =>
    followPage(t, server),
  );
}
