// The index changes no answer, whatever has happened to it or to the recording, and stays within its bound.
import assert from "node:assert/strict";
import { once } from "node:events";
import {
  appendFileSync,
  chmodSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { binary, fixture, spawnHoldfast, underWine } from "../support/command.mjs";
import { temporaryDirectory } from "../support/files.mjs";
import { heapQuestions, Index, outcome } from "../support/index.mjs";
import { runTool } from "../support/ocaml.mjs";
import { startView } from "../support/view.mjs";

const shop = fixture("heap/shop.holdfast");
const inspect = ["inspect", shop, "Shop[0]", "--json"];

function copyOf(path, name = basename(path)) {
  const copy = join(temporaryDirectory(), name);
  copyFileSync(path, copy);
  return copy;
}

/** A recording that differs from shop's only by bytes that are lost at its end. */
function lengthened(count) {
  const copy = copyOf(shop);
  appendFileSync(copy, Buffer.alloc(count));
  return copy;
}

function flipped(bytes, offset) {
  const copy = Buffer.from(bytes);
  copy[offset] ^= 0x10;
  return copy;
}

async function stdoutOf(child) {
  const chunks = [];
  child.stdout.on("data", (chunk) => chunks.push(chunk));
  assert.deepEqual(await once(child, "close"), [0, null]);
  return Buffer.concat(chunks).toString();
}

test("every question has the same answer with no index, a new one and an old one", () => {
  const index = new Index();
  for (const question of heapQuestions(shop, { owner: "Shop[0]", pattern: "string" })) {
    const { status, stderr } = index.askTwice(question);
    assert.equal(status, 0, `${question.join(" ")}\n${stderr}`);
  }
  assert.ok(index.files.length >= 10);
});

test("the viewer and the command use each other's index, and it may be deleted under the viewer", async () => {
  const index = new Index();
  const routes = [["heap"], ["heap/children"], ["heap/why", { pattern: "string" }], ["heap", { by: "owner" }]];
  async function answers(env, between = () => {}) {
    const view = await startView([shop], { env });
    await view.api("top");
    const given = [];
    for (const [route, query] of routes) {
      given.push(await view.api(route, query));
      between();
    }
    await view.stop();
    return given;
  }
  const expected = await answers({});
  assert.deepEqual(await answers(index.env), expected);
  const { state } = index;
  index.ask(["why", shop, "string"]);
  assert.deepEqual([await answers(index.env), index.state], [expected, state]);
  assert.deepEqual(await answers(index.env, () => rmSync(index.directory, { recursive: true, force: true })), expected);
});

test("a small snapshot gets no index, nor does any when it is turned off", () => {
  for (const env of [{ HOLDFAST_INDEX_BLOCKS: "" }, { HOLDFAST_INDEX: "off" }, { HOLDFAST_INDEX: "0" }]) {
    const index = new Index(env);
    index.ask(["heap", shop]);
    assert.equal(existsSync(index.directory), false);
  }
  const index = new Index({ HOLDFAST_INDEX: "small" });
  assert.match(outcome(["heap", shop], index.env).stderr, /HOLDFAST_INDEX is "small", not off or a size/);
  assert.deepEqual(index.files, []);
});

test("a warning comes again, with the name that the file has then", () => {
  const index = new Index();
  const demoting = ["heap", shop, "--by", "owner", "--demote", "Nobody"];
  assert.match(index.askTwice(demoting).stderr, /--demote "Nobody" matches no root/);
  assert.equal(index.ask(demoting.slice(0, -2)).stderr, "");

  // Damage to the chunks that define a snapshot's code is found only when it is loaded.
  const bytes = readFileSync(shop);
  const damaged = copyOf(shop, "first.holdfast");
  const payloads = [];
  for (let offset = 0; offset < bytes.length; offset += 40 + bytes.readUInt32LE(offset + 28)) {
    if (bytes.readUInt16LE(offset + 6) === 0x0301) payloads.push(offset + 40);
  }
  writeFileSync(
    damaged,
    payloads.reduce((copy, offset) => flipped(copy, offset), bytes),
  );
  assert.match(index.askTwice(["heap", damaged]).stderr, /first\.holdfast: .* lost the names of some frames/);
  const { state } = index;
  assert.match(index.ask(["heap", copyOf(damaged, "second.holdfast")]).stderr, /second\.holdfast: .* lost the names/);
  assert.deepEqual(index.state, state);
});

test("a recording that is cut or damaged is read anew", () => {
  const index = new Index();
  const file = copyOf(shop);
  const bytes = readFileSync(shop);
  const { mtime } = statSync(file);
  const flips = Array.from({ length: 8 }, (_, step) => flipped(bytes, Math.floor((bytes.length * (step + 1)) / 9)));
  const outcomes = [bytes, bytes.subarray(0, bytes.length / 2), ...flips, bytes].map((version) => {
    writeFileSync(file, version);
    utimesSync(file, mtime, mtime);
    return index.ask(["heap", file, "--by", "site", "--json"]);
  });
  assert.ok(outcomes.some(({ stderr }) => /the snapshot .* is damaged/.test(stderr)));
  assert.notEqual(outcomes[0].stdout, outcomes[1].stdout);
});

test("another build of holdfast makes an index of its own", async () => {
  const index = new Index();
  const { stdout } = index.ask(["heap", shop]);
  const count = index.files.length;
  const rebuilt = copyOf(binary);
  const ask = () => stdoutOf(spawnHoldfast(["heap", shop], { binary: rebuilt, env: index.env }));
  assert.deepEqual([await ask(), index.files.length], [stdout, count]);
  appendFileSync(rebuilt, "\0");
  assert.deepEqual([await ask(), index.files.length], [stdout, 2 * count]);
});

test("a damaged file of the index is noticed and replaced", () => {
  const index = new Index();
  const expected = index.ask(inspect);
  const sound = new Map(index.files.map((file) => [file, readFileSync(file)]));
  const [first, second] = sound.values();

  // Runs start at multiples of 64 kB, and the header is the first.
  const inRun = (run) => (bytes) => flipped(bytes, Math.min(run * 65536 + 9, bytes.length - 1));
  const runCount = Math.max(...[...sound.values()].map((bytes) => Math.ceil(bytes.length / 65536)));
  const damages = [
    ...Array.from({ length: runCount }, (_, run) => inRun(run)),
    (bytes) => bytes.subarray(0, bytes.length - 1),
    (bytes) => bytes.subarray(0, 100),
    (bytes) => bytes.subarray(0, 0),
    (bytes) => Buffer.alloc(bytes.length),
    (bytes) => (bytes === first ? second : first),
  ];
  for (const damage of damages) {
    for (const [file, bytes] of sound) writeFileSync(file, damage(bytes));
    index.ask(inspect, expected);
    for (const [file, bytes] of sound) assert.ok(!readFileSync(file).equals(damage(bytes)), `${damage} went unnoticed`);
  }
});

test("the index stays within its bound, and what was used longest ago goes first", () => {
  const filesFor = (file) => {
    const alone = new Index();
    alone.ask(["heap", file]);
    return { names: alone.files.map((path) => basename(path)), bytes: alone.bytes };
  };
  const [other, longer] = [1, 2].map(lengthened);
  const [used, unused, added] = [shop, other, longer].map(filesFor);
  const bound = used.bytes + Math.max(unused.bytes, added.bytes);
  const index = new Index({ HOLDFAST_INDEX: String(bound) });
  const has = ({ names }) => names.every((name) => existsSync(join(index.directory, name)));

  index.ask(["heap", shop]);
  index.ask(["heap", other]);
  const stranger = join(index.directory, "notes.txt");
  writeFileSync(stranger, "");
  for (const file of index.files) utimesSync(file, new Date(), new Date(Date.now() - 3600_000));
  index.ask(["heap", shop]);
  index.ask(["heap", longer]);
  assert.deepEqual([has(used), has(unused), has(added), existsSync(stranger)], [true, false, true, true]);
  assert.ok(index.bytes <= bound);

  for (const small of [1, 70_000, 200_000, Math.floor(used.bytes * 0.9)]) {
    const cramped = new Index({ HOLDFAST_INDEX: String(small) });
    cramped.ask(inspect);
    cramped.ask(inspect);
    assert.ok(cramped.bytes <= small, `${cramped.bytes} bytes are over ${small}`);
  }
});

test("files that have not been used for a month are removed", () => {
  const index = new Index();
  index.ask(["heap", lengthened(1)]);
  const old = index.files;
  for (const file of old) utimesSync(file, new Date(), new Date(Date.now() - 31 * 24 * 3600_000));
  index.ask(["heap", shop]);
  assert.deepEqual([old.length > 0, old.filter(existsSync)], [true, []]);
});

test("commands that start together all answer, and leave a whole index", async () => {
  const index = new Index();
  const expected = outcome(inspect);
  const answers = await Promise.all([1, 2, 3, 4].map(() => stdoutOf(spawnHoldfast(inspect, { env: index.env }))));
  assert.deepEqual(answers, Array(4).fill(expected.stdout));
  assert.ok(index.files.length > 0 && index.files.every((file) => file.endsWith(".index")));
  index.askTwice(inspect);
});

test("a cache that cannot be made costs only time", () => {
  const index = new Index();
  writeFileSync(join(index.cache, "holdfast"), "");
  index.ask(inspect);
});

test("so does one whose files cannot grow", { skip: underWine }, () => {
  const index = new Index();
  const env = { ...process.env, ...index.env };
  assert.equal(
    runTool("bash", ["-c", 'ulimit -f 150 && exec "$@"', "-", binary, ...inspect], { env }),
    outcome(inspect).stdout,
  );
  assert.ok(existsSync(index.directory) && index.files.every((file) => file.endsWith(".index")));
  index.askTwice(inspect);
});

test("only its owner may read the index", { skip: underWine }, () => {
  const index = new Index();
  mkdirSync(index.directory, { recursive: true });
  chmodSync(index.directory, 0o777);
  index.ask(inspect);
  const modes = new Set(index.files.map((file) => statSync(file).mode & 0o777));
  assert.deepEqual([statSync(index.directory).mode & 0o777, ...modes], [0o700, 0o600]);
});
