// The control channel: who can reach it, what a client can do to it, and when it is there.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  chownSync,
  existsSync,
  lstatSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { assertRefused, holdfast, holdfastText, spawnHoldfast } from "../support/command.mjs";
import { compilers, temporaryDirectory } from "../support/ocaml.mjs";
import { until } from "../support/outside.mjs";
import { control, obedient, startAlone, startRecorded } from "./control/support.mjs";
import { info } from "./recording/support.mjs";
import { cases } from "./surroundings/support.mjs";

const OTHER_USER = 54321;
const MAGIC = [0x89, 0x48, 0x46, 0x43];
const needsRoot = { skip: process.getuid() !== 0 && "only root can be another user" };

const message = (body) => Buffer.from([...MAGIC, body.length, 0, 0, 0, ...body]);
const markRequest = (name) => message([2, name.length, ...Buffer.from(name), 100, 0]);
const marksOf = (file) => info(file).marks.map(({ name }) => name);
const answers = (target) => holdfast(["control", `${target}`]).status === 0;

/** A short path, as a socket needs, in a directory that every user can enter. */
function socketPath(t) {
  const directory = mkdtempSync("/tmp/channel-");
  chmodSync(directory, 0o755);
  t.after(() => rmSync(directory, { recursive: true }));
  return join(directory, "control.sock");
}

/** A client that reads and drops what comes, and does not mind being cut off. */
async function rawClient(t, path) {
  const socket = connect(path).on("error", () => {});
  t.after(() => socket.destroy());
  const closed = new Promise((resolve) => socket.on("close", resolve));
  await once(socket, "data");
  return { socket, closed };
}

/** A listener of the test's own, which counts its clients and their bytes. */
async function bystander(t, path) {
  const seen = { clients: 0, bytes: 0, closed: [] };
  const server = createServer((socket) => {
    seen.clients++;
    seen.closed.push(new Promise((resolve) => socket.on("close", resolve)));
    socket.on("error", () => {}).on("data", (bytes) => (seen.bytes += bytes.length));
    socket.write("220 this is some other service\r\n");
  });
  t.after(() => server.close());
  await once(server.listen(path), "listening");
  return seen;
}

for (const compiler of compilers) {
  const { version } = compiler;
  const start = (t, flags) => startRecorded(t, [obedient(compiler)], flags);

  test(`${version}: the pid of the program or of its run leads to a private socket, which ends with it`, async (t) => {
    const program = await start(t);
    const [status] = control(program.pid);
    const { channel, ...rest } = status;
    assert.deepEqual(rest, {
      pid: program.pid,
      executable: obedient(compiler),
      sampling: true,
      recording: program.file,
    });
    assert.deepEqual(control(program.child.pid, "status"), [status]);
    assert.match(holdfastText(["control", `${program.pid}`]), new RegExp(`${program.pid} .* sampling .*out.holdfast`));
    assert.ok(lstatSync(channel).isSocket());
    assert.equal(lstatSync(channel).mode & 0o777, 0o600);
    assert.ok(readFileSync(program.file).includes(channel));

    control(program.pid, "mark", "two words\n");
    assertRefused(["control", `${program.pid}`, "mark", "x".repeat(257)], 2, /at most 256 bytes/);
    await program.finish();
    assert.deepEqual([marksOf(program.file), existsSync(channel)], [["two words\n"], false]);
    assertRefused(["control", `${program.pid}`], 1, /has no control channel/);
  });

  test(`${version}: another user is refused, even if the socket's mode lets everybody in`, needsRoot, async (t) => {
    const path = socketPath(t);
    const program = await start(t, ["--control", path]);
    const script = `const socket = require("net").connect(process.argv[1], () => console.log("connected"));
      socket.write(Buffer.from(process.argv[2], "hex"));
      socket.once("data", () => console.log("answered")).on("error", ({ code }) => console.error(code));`;
    const markAs = (uid, name) =>
      spawnSync(process.execPath, ["-e", script, path, markRequest(name).toString("hex")], {
        uid,
        cwd: "/",
        env: {},
        encoding: "utf8",
      });

    assert.equal(markAs(OTHER_USER, "by the mode").stderr, "EACCES\n");
    chmodSync(path, 0o777);
    assert.equal(markAs(OTHER_USER, "by the peer check").stdout, "connected\n");
    assert.equal(markAs(0, "admitted").stdout, "connected\nanswered\n");
    await program.finish();
    assert.deepEqual(marksOf(program.file), ["admitted"]);
  });

  test(`${version}: a user who cannot write to the recording gets no channel to it`, needsRoot, async (t) => {
    const program = await start(t, ["--standby"]);
    const fork = await program.ask(`become ${OTHER_USER}`, "fork");
    while (!program.stderr) await once(program.child.stderr, "data");
    assert.deepEqual([answers(program.pid), answers(fork)], [true, false]);
    await program.finish(/^holdfast: no control channel .*: this user cannot write to the recording;[^\n]*\n$/);
  });

  test(`${version}: stalled, hasty and senseless clients hold up neither the program nor another client`, async (t) => {
    const program = await start(t);
    const [{ channel }] = control(program.pid);
    for (let count = 0; count < 20; count++) {
      const { socket } = await rawClient(t, channel);
      socket.write(markRequest("never whole").subarray(0, count));
    }
    await program.ask("keep first 1");
    control(program.pid, "mark", "beside stalled ones");

    const nonsense = [
      Buffer.from("GET / HTTP/1.1\r\n\r\n"),
      Buffer.alloc(1 << 20, 0xff),
      Buffer.concat([Buffer.from([...MAGIC, 0xff, 0xff, 0xff, 0xff]), Buffer.alloc(1000)]),
      message([]),
      message([99, 0, 0, 0]),
      message([2, 200, 1, 65]),
    ];
    for (const bytes of nonsense) {
      const { socket, closed } = await rawClient(t, channel);
      socket.write(bytes);
      await closed;
    }

    // The reply to one that has gone would raise SIGPIPE.
    for (let count = 0; count < 5; count++) {
      const { socket, closed } = await rawClient(t, channel);
      socket.write(markRequest("hasty"), () => socket.destroy());
      await closed;
    }
    control(program.pid, "mark", "last");
    await program.finish();
    assert.deepEqual(
      marksOf(program.file).filter((name) => name !== "hasty"),
      ["beside stalled ones", "last"],
    );
  });

  test(`${version}: it opens again after the program has closed it, or somebody has removed it`, async (t) => {
    const program = await start(t);
    await program.ask("close");
    await until(() => answers(program.pid));
    const [{ channel }] = control(program.pid, "mark", "reopened");
    rmSync(channel);
    await until(() => answers(program.pid));
    await program.finish();
    assert.deepEqual([marksOf(program.file), existsSync(channel)], [["reopened"], false]);
  });

  test(`${version}: a fork has a channel of its own, and exec leaves none`, async (t) => {
    const path = socketPath(t);
    const script = join(temporaryDirectory(), "wait.sh");
    writeFileSync(script, "echo $$; cat");
    const program = await start(t, ["--standby", "--control", path]);
    const fork = await program.ask("fork");
    await until(() => answers(fork));
    const both = control(program.child.pid);
    assert.deepEqual([both.map(({ pid }) => pid), control(path)[0].pid], [[program.pid, fork], program.pid]);

    assert.equal(await program.ask("exit"), program.pid);
    assert.deepEqual(
      both.map(({ channel }) => existsSync(channel)),
      [true, false],
    );
    assert.equal(await program.ask(`exec sh ${script}`), program.pid);
    assert.ok(!existsSync(both[0].channel) && !existsSync(path));
  });

  test(`${version}: what a killed program leaves is removed by run, by a client, or by its next start`, async (t) => {
    const path = socketPath(t);
    const killed = async (program) => {
      const [{ channel }] = control(program.pid);
      process.kill(program.pid, "SIGKILL");
      await program.closed;
      return channel;
    };
    assert.ok(!existsSync(await killed(await start(t, ["--control", path]))) && !existsSync(path));

    const linked = [obedient(compiler, "linked")];
    const first = await startAlone(t, linked, { HOLDFAST_CONTROL: path });
    const stale = await killed(first);
    assert.ok(existsSync(stale) && existsSync(path));
    assertRefused(["control", path], 1, /has ended/);
    const second = await startAlone(t, linked, { HOLDFAST: first.file, HOLDFAST_CONTROL: path });
    assert.deepEqual([existsSync(stale), control(path)[0].pid], [false, second.pid]);

    const last = await killed(second);
    assertRefused(["control", `${second.pid}`], 1, /has no control channel/);
    assert.ok(!existsSync(last));
  });

  test(`${version}: a chosen path is never taken from a file, a link or a listener`, async (t) => {
    const [file, link, listener] = [socketPath(t), socketPath(t), socketPath(t)];
    const target = join(temporaryDirectory(), "absent");
    writeFileSync(file, "precious");
    symlinkSync(target, link);
    await bystander(t, listener);
    for (const path of [file, link, listener]) {
      const { ino } = lstatSync(path);
      assertRefused(["run", "--control", path, "--", "true"], 1, /--control: .* is in use/);
      const program = await startAlone(t, [obedient(compiler, "linked")], { HOLDFAST_CONTROL: path });
      assert.ok(answers(program.pid));
      await program.finish(/^holdfast: no control channel at .*: something else is there; choose another path\n$/);
      assert.equal(lstatSync(path).ino, ino);
    }
    assert.deepEqual([readFileSync(file, "utf8"), existsSync(target)], ["precious", false]);
  });

  test(`${version}: another user's socket under the program's name is passed over`, needsRoot, async (t) => {
    const program = await start(t);
    const planted = `/tmp/holdfast-${program.pid}-${program.child.pid}-1-1.sock`;
    const seen = await bystander(t, planted);
    chownSync(planted, OTHER_USER, OTHER_USER);
    assert.equal(control(program.pid).length, 1);
    assertRefused(["control", planted, "start"], 1, /belongs to another user/);
    await rawClient(t, planted);
    assert.equal(seen.clients, 1);
  });

  test(`${version}: there is none if none is wanted, or if a filter kills for sockets`, async (t) => {
    const unwanted = await start(t, ["--control", "none"]);
    const filtered = await startRecorded(t, [cases(compiler), "without-sockets", obedient(compiler)], ["--standby"]);
    assert.ok(!answers(unwanted.pid) && !answers(filtered.pid));
    await unwanted.finish();
    await filtered.finish(/^holdfast: no control channel in \/tmp, .* seccomp filter [^\n]*\n$/);
  });
}

test("a listener that is no recorded process is sent nothing", async (t) => {
  const path = socketPath(t);
  const seen = await bystander(t, path);
  const [status] = await once(spawnHoldfast(["control", path, "mark", "name"]), "close");
  await Promise.all(seen.closed);
  assert.deepEqual([status, seen.clients, seen.bytes], [1, 1, 0]);
});

test("wrong words are refused", () => {
  const own = `${process.pid}`;
  assertRefused(["control", own, "begin"], 2, /"begin" is not one of status, start/);
  assertRefused(["control", own, "mark"], 2, /mark needs a name/);
  assertRefused(["control", own, "start", "now"], 2, /start takes no name/);
  assertRefused(["run", "--control", "x".repeat(200), "--", "true"], 2, /--control: .* 100 bytes/);
  assertRefused(["run", "--standby", "--control", "none", "--", "true"], 2, /--standby needs the control channel/);
});
