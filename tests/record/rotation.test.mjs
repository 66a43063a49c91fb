// A recording whose size is capped.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertRefused, holdfastJson } from "../support/command.mjs";
import { compile, compilers, temporaryDirectory } from "../support/ocaml.mjs";
import {
  assertOneMessage,
  assertSampled,
  bytesOf,
  forEachBuild,
  info,
  MB,
  program,
  record,
  recorded,
  runAlone,
  top,
} from "./recording/support.mjs";

const RATE = 1e-2;
const CAPPED = ["--rate", `${RATE}`, "--max-size", "1MB"];
const CLOCKS_APART_US = 1000;
const CHUNK_BYTES = 70_000;

const service = (compiler = compilers.at(-1), form = "linked") => program(compiler, form, "service.ml");
const olderOf = (file) => file.replace(".holdfast", ".older.holdfast");

forEachBuild(["linked"], (label, _, form, compiler) => {
  test(`both parts stay within the cap, and know who allocated what is older than them: ${label}`, () => {
    const started = Date.now();
    const file = recorded([service(compiler, form)], [...CAPPED, "--cpu", "--timeline"]);
    assert.deepEqual(readdirSync(join(file, "..")).sort(), ["out.holdfast", "out.older.holdfast"]);

    const parts = [olderOf(file), file];
    const [older, newer] = parts.map(info);
    assert.ok([older, newer].every(({ start_unix_us: us }) => started * 1000 < us && us < Date.now() * 1000));
    assert.deepEqual([older.continued, older.warnings, newer.continued, newer.warnings], [true, [], true, []]);
    for (const { size } of parts.map((part) => statSync(part))) {
      assert.ok(size < MB / 2 + 3 * CHUNK_BYTES, `a part has ${size} bytes`);
    }

    const loaded = parts.map((part) => bytesOf(top(part, "--at", "end"), "Service.load"));
    assertSampled(loaded[0], 4 * MB, RATE);
    assert.equal(loaded[1], loaded[0]);
    assert.equal(bytesOf(top(parts[0]), "Service.load"), 0);
    assert.equal(top(parts[0]).total_bytes, older.allocations.total_bytes);
    assert.equal(top(file, "--at", "end", "--focus", "Service.serve").total_bytes, 0);
    assert.match(holdfastJson(["heap", file]).rows[0].allocated_by, /^Service\.load/);
  });
});

test("what is carried into a part is what was live at the end of the one before", () => {
  const file = recorded([service()], [...CAPPED, "--snapshot", "none"]);
  const [olderEnd, newerEnd] = [olderOf(file), file]
    .map(info)
    .map((part) => part.start_unix_us + part.allocations.duration_us);
  assert.ok(olderEnd <= newerEnd + CLOCKS_APART_US && newerEnd < Date.now() * 1000);
  const rows = (table) => table.rows.map((row) => [row.name, row.samples]);
  const handedOver = top(olderOf(file), "--at", "end", "--by", "line");
  const everLive = top(file, "--live", "..", "--by", "line");
  const allocated = top(file, "--by", "line");
  for (const row of everLive.rows) row.samples -= allocated.rows.find(({ name }) => name === row.name)?.samples ?? 0;
  everLive.rows = everLive.rows.filter((row) => row.samples > 0);
  assert.deepEqual(rows(everLive).sort(), rows(handedOver).sort());
});

test("a snapshot that fills the last part stays in it", () => {
  const source = "let kept = ref []\nlet () = kept := List.init 1_000_000 float_of_int";
  const file = recorded([compile(compilers.at(-1), { sources: { "floats.ml": source } })], ["--max-size", "1MB"]);
  assert.ok(statSync(file).size > MB / 2);
  assert.ok(holdfastJson(["heap", file]).total_blocks > 2_000_000);
});

test("forks follow each other's rotations, without `run`", () => {
  const variables = { HOLDFAST: "app.holdfast", HOLDFAST_RATE: `${RATE}`, HOLDFAST_MAX_SIZE: "4MB" };
  const command = [program(compilers.at(-1), "linked", "workers.ml"), variables.HOLDFAST];
  const { directory, status, stdout, stderr } = runAlone(command, { ...variables, HOLDFAST_SNAPSHOT: "none" });
  assert.deepEqual([status, stderr], [0, ""]);
  const pids = stdout.trim().split("\n").sort();
  assert.equal(pids.length, 4);

  const file = join(directory, "app.holdfast");
  assert.ok(Math.abs(statSync(olderOf(file)).size - 2 * MB) < 8 * CHUNK_BYTES);
  const [older, newer] = [olderOf(file), file].map((part) => {
    const { processes, warnings } = info(part);
    assert.deepEqual(
      warnings.filter((warning) => !/did not finish/.test(warning)),
      [],
    );
    assert.deepEqual(processes.map(({ pid }) => `${pid}`).sort(), pids);
    const loaded = (...flags) => bytesOf(top(part, "--at", "end", ...flags), "Workers.load");
    assertSampled(loaded(), pids.length * 4 * MB, RATE);
    return pids.map((pid) => loaded("--process", pid));
  });
  for (const bytes of older) assertSampled(bytes, 4 * MB, RATE);
  assert.deepEqual(newer, older);
});

test("an older part from another run is kept, and a cap that is too tight is reported", () => {
  const cwd = temporaryDirectory();
  writeFileSync(join(cwd, "out.older.holdfast"), "precious");
  assertOneMessage(record([service()], CAPPED, { cwd }).stderr, /is now .*out\.older\.1\.holdfast/);
  assert.equal(readFileSync(join(cwd, "out.older.1.holdfast"), "utf8"), "precious");

  const cramped = record(
    [program(compilers.at(-1), "linked"), "leak-and-spike"],
    ["--rate", "0.1", "--max-size", "1MB"],
  );
  assertOneMessage(cramped.stderr, /will exceed its cap/);
  assertSampled(bytesOf(top(cramped.file, "--at", "end"), "Scenarios.leak"), 10 * MB, 0.1);
});

test("a cap is a size of some use, and rules out the peak", () => {
  assertRefused(["run", "--max-size", "10kB", "--", "true"], 2, /--max-size: "10kB" is not a size of 1MB or more/);
  assertRefused(["run", "--max-size", "1GB", "--snapshot", "peak", "--", "true"], 2, /part that is gone/);
});
