// Memory outside the heap has the owner of the value that keeps it alive.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { binary, holdfast, holdfastJson, holdfastText } from "../support/command.mjs";
import { compilers, temporaryDirectory } from "../support/ocaml.mjs";
import { build as buildFrom, follow, heap, states, until } from "../support/outside.mjs";

/** The bytes between two samples, at the rate that these tests use. */
const SPACING = 80_000;

/** A normal figure is further from its mean than this many deviations once in 10^8 times, with room for skew. */
const DEVIATIONS = 7;

const newFile = () => join(temporaryDirectory(), "test.holdfast");

const build = (compiler, ...names) => buildFrom(compiler, names, [], "owned");

function once(make) {
  let made;
  return () => {
    made ??= make();
    return made;
  };
}

function record(program, ...flags) {
  const file = newFile();
  const result = holdfast(["run", "-q", "-o", file, "--rate", "1e-4", "--snapshot", "exit", ...flags, "--", program]);
  assert.equal(result.status, 0, result.stderr);
  return file;
}

function assertNear(actual, expected, tolerance) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not within ${tolerance} of ${expected}`);
}

const assertSampled = (actual, expected, spacing = SPACING) =>
  assertNear(actual, expected, DEVIATIONS * Math.sqrt(expected * spacing));

const kindIn = (answer, key) => answer.outside_kinds.find((kind) => kind.key === key);
const outsideRow = (answer, pattern) => answer.outside.find(({ name }) => pattern.test(name));
const sumOf = (rows, key) => rows.reduce((sum, row) => sum + row[key], 0);

function assertPartitions(answer) {
  assert.equal(sumOf(answer.outside, "outside_bytes"), answer.total_outside_bytes);
  assert.equal(sumOf(answer.outside_kinds, "bytes"), answer.total_outside_bytes);
}

for (const compiler of compilers) {
  describe(`OCaml ${compiler.name}`, () => {
    test("what custom blocks declare is their owner's, and is marked as an estimate", () => {
      const file = record(build(compiler, "handles_stubs.c", "declared.ml"));
      const owners = heap(file, "owner");
      assertPartitions(owners);
      const large = outsideRow(owners, /^Declared\.large$/);
      assert.equal(large.outside_bytes, 40_000_000);
      assert.match(large.allocated_by, /^Declared\.open_large /);
      assertSampled(outsideRow(owners, /^Declared\.small$/).outside_bytes, 40_000_000);
      const declared = kindIn(owners, "declared");
      assert.ok(declared.estimated);
      assertNear(declared.error_bytes, 1.96 * Math.sqrt(40_000_000 * SPACING), 1_000_000);

      assert.match(holdfastText(["heap", file]), /and about .* outside the heap.* Sizes in the heap are exact/);
      const why = holdfastText(["why", file, "Declared.large"]);
      assert.match(why, /40\.0 MB outside the heap, the latter from samples/);
      assert.match(why, /5 . memory declared by test\.declaring \(estimate\)/);
      assert.match(holdfastText(["inspect", file, "Declared.large"]), /custom blocks: 40\.0 MB, an estimate/);
    });

    test("a slice keeps its buffer's site, and unsampled buffers go to no other", () => {
      const file = record(build(compiler, "slices.ml"));
      const focused = (name) => heap(file, "site", "--focus", name).total_outside_bytes;
      assertNear(focused("read_packet"), 40_000_000, 5 * 8192);
      assertSampled(focused("make_tile"), 40_000_000);
      assert.equal(holdfastJson(["why", file, "read_noise"]).total_outside_bytes, 0);
      const sites = heap(file, "site");
      assertPartitions(sites);
      for (const row of sites.outside.filter(({ name }) => /^Stdlib\.std/.test(name)))
        assert.ok(row.outside_bytes < 70_000, row.name);

      const headers = kindIn(holdfastJson(["inspect", file, "Slices.headers"]), "bigarrays");
      assert.deepEqual([headers.count, headers.used_bytes, headers.estimated], [5, 5 * 1016, false]);
      assertNear(headers.held_bytes, 40_000_000, 5 * 8192);

      const liveAtEnd = (name) => holdfastJson(["total", file, "--at", "end", "--focus", name]).total_bytes;
      assertSampled(liveAtEnd("read_packet"), 40_000_000);
      assert.equal(liveAtEnd("read_noise"), 0);
    });

    test("buffers whose slices die in several threads are freed once, and none stays live", () => {
      const file = record(build(compiler, "sharing.ml"));
      const total = (...flags) => holdfastJson(["total", file, "--focus", "fill_buffer", ...flags]).total_bytes;
      assertSampled(total(), 600_000_000);
      assert.equal(total("--at", "end"), 0);
    });

    test("data that a library frees by itself does not stay live", () => {
      const file = newFile();
      holdfastText([
        "run",
        "-q",
        "-o",
        file,
        "--snapshot",
        "none",
        "--",
        build(compiler, "handles_stubs.c", "destroyed.ml"),
      ]);
      const total = (...flags) => holdfastJson(["total", file, "--focus", "scratch", ...flags]).total_bytes;
      assertSampled(total(), 40_000_000);
      assert.ok(total("--at", "end") < 1_000_000);
    });

    describe("with --native", { skip: !existsSync(join(binary, "../holdfast-native.so")) }, () => {
      const UNTIED = "C blocks that no value points at";
      const program = once(() => build(compiler, "handles_stubs.c", "tied.ml"));

      test("C blocks belong to the values that point at them, once, and the rest are listed by site", () => {
        const file = record(program(), "--native", "--contents");
        const owners = heap(file, "owner");
        assertPartitions(owners);
        const megabytes = { declared: 60, undeclared: 62, abstracts: 64, in_fields: 66, lone: 36, arrays: 34 };
        for (const [name, expected] of Object.entries(megabytes))
          assert.equal(outsideRow(owners, new RegExp(`^Tied\\.${name}$`))?.outside_bytes, expected * 1e6, name);
        assertSampled(outsideRow(owners, /^Tied\.small$/).outside_bytes, 80_000_000);
        assert.match(outsideRow(owners, /^Tied\.undeclared$/).allocated_by, /^silent_handle /);
        assert.equal(kindIn(owners, "declared").bytes, 60_000_000);
        assert.ok(kindIn(owners, "tied_c").estimated);
        assertNear(kindIn(owners, "untied_c").bytes, 70_000_000, 10_000_000);

        const [leak] = heap(file, "site", "--under", UNTIED).outside;
        assert.deepEqual([leak.function, leak.outside_bytes], ["leak", 70_000_000]);
        assert.match(holdfastText(["heap", file]).replaceAll("\n", " "), /may be held by a C global/);
        assertNear(holdfastJson(["inspect", file, "Tied.in_fields"]).bytes, 66_000_000, 1000);
      });

      test("they have their sites even if the heap is not sampled", () => {
        const file = newFile();
        holdfastText(["run", "-q", "-o", file, "--native", "--rate", "0", "--snapshot", "exit", "--", program()]);
        const sites = heap(file, "site");
        assertPartitions(sites);
        assert.equal(outsideRow(sites, /^leak /).outside_bytes, 70_000_000);
        assert.equal(outsideRow(heap(file, "owner"), /^Tied\.declared$/).outside_bytes, 60_000_000);
      });
    });

    describe("the stacks of fibers", { skip: !compiler.hasDomains }, () => {
      const program = once(() => build(compiler, "fibers.ml"));

      function assertStacks(file) {
        const owners = heap(file, "owner");
        assertPartitions(owners);
        const [held, dropped] = [kindIn(owners, "fiber_stacks"), kindIn(owners, "dropped_stacks")];
        assert.deepEqual([held.count, dropped.count], [200, 200 + 2 * 50]);
        const holder = owners.outside.find((row) => row.outside_bytes === held.bytes);
        assert.match(`${holder?.kind} ${holder?.name}`, /^global Fibers/);
        assert.equal(outsideRow(owners, /never resumed/).outside_bytes, dropped.bytes);

        // A frame takes 8 to 32 bytes, and a stack doubles as it grows.
        assert.ok(held.used_bytes >= 200 * 8000 && held.used_bytes < 200 * 33_000, `${held.used_bytes}`);
        assert.ok(held.bytes > held.used_bytes && held.bytes < 2.2 * held.used_bytes, `${held.bytes}`);
        assertNear(dropped.bytes, (250 * held.bytes) / 200, 50 * 2000);
        assert.ok((owners.account.rows.find(({ key }) => key === "stacks")?.bytes ?? 0) < 1_000_000);
        return owners;
      }

      test("are their continuation's, or are reported as dropped", () => {
        const file = record(program());
        const owners = assertStacks(file);
        assert.match(outsideRow(owners, /^Fibers\.parked$/).allocated_by, /^Fibers\.park /);
        assert.match(outsideRow(owners, /never resumed/).allocated_by, /^Fibers\.abandon /);
        assert.match(holdfastText(["heap", file]), /The continuations that were never resumed hold /);
      });

      test("are found from outside the process too", async (context) => {
        const child = follow(context, spawn(program(), ["wait"]));
        await until(() => child.stdout === "ready\n" && states(child.pid) === "S");
        const file = newFile();
        holdfastText(["snapshot", "-q", "-o", file, "--pid", `${child.pid}`, "--wait", "120s"]);
        await child.finish();
        assertStacks(file);
      });
    });
  });
}
