// The unwind data that `holdfast pdb` adds, as StackWalk64 follows it and as Microsoft's unwinder would read it.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { soaking } from "../support/command.mjs";
import { stacks as recordedStacks } from "../support/cpu.mjs";
import { placeSources, temporaryDirectory } from "../support/ocaml.mjs";
import { compileTurns, stamp, strippedCopy, walkStacks } from "../support/pdb.mjs";
import { binutils, descriptorsOf, readImage, relocate, symbolsOf, unwindEntriesOf } from "../support/pe.mjs";
import { StackOracle } from "../support/stack_oracle.mjs";
import { recordOnWindows, windowsCompilers, windowsPath, wine } from "../support/windows.mjs";

// Fewer than 1 in 1000 stacks break, all in C. At that rate, 1% of this many break less than once in 10^8 runs.
const SAMPLES = soaking ? 20_000 : 1200;
const MOVE = 0x3_2100_0000;
const LEXER = `rule token = parse ['a' 'b']* 'a' ${"['a' 'b'] ".repeat(12)} { () }`;
const ROUNDS = "3000";

// What calls main, and where the runtime starts any other thread.
const STARTS = [
  "__tmainCRTStartup",
  "caml_thread_start",
  "caml_thread_tick",
  "domain_thread_func",
  "backup_thread_func",
];
const isWhole = (oracle, stack) => oracle.functions(stack).some((name) => STARTS.includes(name));

function assertTrue(oracle, stacks) {
  const wrong = stacks.filter((stack) => oracle.isOurs(stack) && (oracle.faultOf(stack) || !isWhole(oracle, stack)));
  assert.deepEqual(
    wrong.slice(0, 5).map((stack) => oracle.describe(stack)),
    [],
  );
}

/** Samples runs of a program, and checks them. A thread that is not in the program yet, or any more, does not count. */
function assertSamples(context, oracle, program, args, expected) {
  const stacks = [];
  while (stacks.length < SAMPLES) {
    const run = walkStacks(program, args);
    assert.deepEqual([run.status, run.stdout], [expected.status, expected.stdout]);
    stacks.push(
      ...run.stacks.filter((stack) => oracle.functions(stack).some((name) => /^(caml|domain_|backup_)/.test(name))),
    );
  }
  const whole = stacks.filter((stack) => isWhole(oracle, stack) && !oracle.faultOf(stack)).length;
  context.diagnostic(`${whole} of ${stacks.length} stacks are whole and true`);
  assertTrue(oracle, stacks);
  assert.ok(whole >= 0.99 * stacks.length, `${whole} of ${stacks.length}`);
}

/** Checks the stack at each instruction of the runtime's assembly and of our units, and gives their functions. */
function assertEachInstruction(oracle, program) {
  const isOfTheTest = ({ owner }) => /^caml(Turns|In_)/.test(oracle.names.get(owner));
  const traps = [...oracle.instructions.values()].filter(
    (step) => step.isRuntime || (step.isOcaml && isOfTheTest(step)),
  );
  const { status, stacks } = walkStacks(
    program,
    [ROUNDS],
    traps.map(({ address }) => address),
  );
  assert.equal(status, 7);
  assert.ok(stacks.length > 500);
  assertTrue(oracle, stacks);
  return stacks.map((stack) => oracle.functions(stack).join(" "));
}

function assertSome(stacks, patterns) {
  assert.deepEqual(
    patterns.filter((pattern) => !stacks.some((stack) => pattern.test(stack))),
    [],
  );
}

const primaryOf = (entry) => (entry?.parent ? primaryOf(entry.parent) : entry);
const ours = (path, original) => {
  const linked = new Set(unwindEntriesOf(original).map(({ start }) => start));
  return unwindEntriesOf(path).filter(({ start }) => !linked.has(start));
};

/** Gives functions for the entry that covers an address, and for the bytes that the unwinder frees there. */
function lookUpIn(entries) {
  const byAddress = new Map();
  for (const entry of entries) {
    for (let address = entry.start; address < entry.end; address++) byAddress.set(address, entry);
  }
  const freed = (entry, address) =>
    entry
      ? entry.codes.reduce(
          (sum, code) => sum + (code.at <= address - entry.start ? code.bytes : 0),
          freed(entry.parent, Infinity),
        )
      : 0;
  return { entryAt: (address) => byAddress.get(address), depthAt: (address) => freed(byAddress.get(address), address) };
}

for (const compiler of windowsCompilers) {
  describe(`OCaml ${compiler.version}`, () => {
    const ocamllex = compiler.tool("ocamllex.exe");
    const lexOracle = new StackOracle(ocamllex, compiler);
    const threads = compileTurns(compiler, ["turns.ml", "in_threads.ml"], { threads: true });
    const threadsOracle = new StackOracle(threads, compiler);

    test("ocamllex, moved to another address, has whole stacks and its output unchanged", (context) => {
      const folder = temporaryDirectory();
      writeFileSync(join(folder, "in.mll"), LEXER);
      const args = ["-ml", windowsPath(join(folder, "in.mll"))];
      const expected = wine(ocamllex, args);
      const output = readFileSync(join(folder, "in.ml"));
      const { copy } = stamp(ocamllex);
      relocate(copy, MOVE);
      assertSamples(context, lexOracle, { path: copy, linkedBase: readImage(ocamllex).base }, args, expected);
      assert.deepEqual(readFileSync(join(folder, "in.ml")), output);
    });

    test("without unwind data the same checks fail", () => {
      assert.throws(() => assertEachInstruction(threadsOracle, { path: threads }), /follows no call|cut short/);
    });

    test("every instruction has its stack, through handlers, C, callbacks and the collector", () => {
      const stacks = assertEachInstruction(threadsOracle, { path: stamp(threads).copy });
      assertSome(stacks, [
        /^caml_call_gc caml[A-Z]/,
        /^caml_raise_exn caml[A-Z]/,
        /^caml_ml_array_bound_error camlTurns..?choose/,
        /^caml_start_program .*turns_call_back .*camlTurns..?choose.* wmain/,
        /^camlIn_threads..?work.* caml_thread_start/,
      ]);
    });

    test("samples of threads are whole", (context) => {
      const args = ["1000000"];
      assertSamples(context, threadsOracle, { path: stamp(threads).copy }, args, wine(threads, args));
    });

    test("each depth is its descriptor's, and no jump within a frame looks like a tail call", () => {
      const { copy, without_unwind_data } = stamp(ocamllex);
      assert.deepEqual(without_unwind_data, []);
      const all = unwindEntriesOf(copy);
      assert.ok(
        all.every((entry, index) => entry.start < entry.end && (index === 0 || all[index - 1].end <= entry.start)),
      );
      const { entryAt, depthAt } = lookUpIn(all);
      const descriptors = descriptorsOf(ocamllex, compiler);
      assert.ok(descriptors.length > 5000);
      assert.deepEqual(
        descriptors.filter(({ address, frameBytes }) => depthAt(address - 1) + 8 !== frameBytes),
        [],
      );

      // The unwinder takes `add $N, %rsp`, pops and a jump for an epilogue, unless the jump stays in the function.
      const code = [...lexOracle.instructions.values()].filter(({ isOcaml }) => isOcaml);
      const beforeJumps = new Set();
      for (const [index, { text, address }] of code.entries()) {
        const target = Number.parseInt(/^jmp +([0-9a-f]+) </.exec(text)?.[1], 16);
        if (!target || !entryAt(address) || depthAt(target) === 0) continue;
        const frees = /^(add .*,%rsp|pop +%)/.test(code[index - 1].text);
        if (frees) beforeJumps.add(code[index - 1].address);
        for (const from of frees ? [code[index - 1].address, address] : [address]) {
          assert.equal(primaryOf(entryAt(from)).start, primaryOf(entryAt(target)).start, from.toString(16));
          assert.notEqual(target, primaryOf(entryAt(target)).start);
        }
      }

      // Elsewhere OCaml's code has only the manual's forms: an allocation, rbx as frame register, and empty chains.
      const isOfTheManual = ({ codes, parent, frameRegister }) =>
        parent
          ? codes.length === 0
          : [0, 3].includes(frameRegister) && codes.every(({ operation }) => [1, 2, 3].includes(operation));
      const beyond = code.filter(({ address }) => entryAt(address) && !isOfTheManual(entryAt(address)));
      assert.deepEqual(
        beyond.filter(({ address, text }) => !beforeJumps.has(address) && !/^jmp +\*%r11/.test(text)),
        [],
      );
    });

    test("a stripped program gets the same unwind data", () => {
      const relative = (path) => JSON.stringify(ours(stamp(path).copy, path));
      assert.ok(relative(strippedCopy(ocamllex)) === relative(ocamllex));
    });

    test("so does one with direct calls, and with jump tables amid its code as MSVC's assembler has them", () => {
      const cwd = temporaryDirectory();
      const sources = placeSources(
        ["turns_stubs.c", "turns.ml", "in_threads.ml"].map((name) => `tests/windows/pdb/${name}`),
        cwd,
      );
      const ocamlopt = (...args) =>
        compiler.run("ocamlfind", ["ocamlopt", "-g", "-nodynlink", "-thread", "-package", "threads.posix", ...args], {
          cwd,
        });
      ocamlopt("-S", "-c", ...sources);
      const assembly = readFileSync(join(cwd, "turns.s"), "utf8");
      const changed = assembly.replaceAll(/(\tjmp\t\*%r[ad]x\n)\t\.section \.rdata.*\n/g, "$1");
      assert.notEqual(changed, assembly);
      writeFileSync(join(cwd, "turns.s"), changed);
      binutils("as", join(cwd, "turns.s"), "-o", join(cwd, "turns.o"));
      ocamlopt("-linkpkg", "turns_stubs.o", "turns.cmx", "in_threads.cmx", "-o", "program.exe");

      const program = join(cwd, "program.exe");
      for (const path of [program, strippedCopy(program)]) {
        const { copy, without_unwind_data } = stamp(path);
        assert.deepEqual(without_unwind_data, []);
        const { depthAt } = lookUpIn(unwindEntriesOf(copy));
        assert.deepEqual(
          descriptorsOf(program, compiler).filter(({ address, frameBytes }) => depthAt(address - 1) + 8 !== frameBytes),
          [],
        );
      }
    });

    test("a function that disagrees with a descriptor gets no data, and is counted", () => {
      const { bytes } = readImage(threads);
      const descriptor = descriptorsOf(threads, compiler).find(({ source }) => source.at(-1)?.name === "Turns.choose");
      bytes.writeUInt16LE(bytes.readUInt16LE(descriptor.offset + 8) + 16, descriptor.offset + 8);
      const changed = join(temporaryDirectory(), "program.exe");
      writeFileSync(changed, bytes);

      const { copy, without_unwind_data, warnings } = stamp(changed);
      const [, address] = [...symbolsOf(threads)].find(([name]) => /^camlTurns..?choose_\d+$/.test(name));
      assert.deepEqual(without_unwind_data, [
        { function: "Turns.choose", address, reason: "its depth disagrees with a frame descriptor" },
      ]);
      assert.match(warnings[0], /^no unwind data for 1 of [\d,]+ OCaml functions/);
      const isInside = ({ start }) => threadsOracle.instructions.get(start)?.owner === address;
      assert.deepEqual(unwindEntriesOf(copy).filter(isInside), []);
      assert.ok(unwindEntriesOf(stamp(threads).copy).some(isInside));
    });
  });
}

describe("fibers", () => {
  const compiler = windowsCompilers.find((candidate) => candidate.hasDomains);
  const program = compileTurns(compiler, ["turns.ml", "in_fibers.ml"]);
  const oracle = new StackOracle(program, compiler);
  const { copy } = stamp(program);

  test("every instruction has its stack, up through each parent", () => {
    const stacks = assertEachInstruction(oracle, { path: copy });
    assertSome(stacks, [
      /^caml_perform /,
      /^caml_reperform /,
      /^caml_resume /,
      /^caml_call_realloc_stack /,
      /^camlTurns.round\w+ camlIn_fibers.in_fiber\w+ caml_runstack caml_runstack camlIn_fibers.in_domain.* wmain/,
    ]);
  });

  test("samples of domains are whole", (context) => {
    const args = ["1000000"];
    assertSamples(context, oracle, { path: copy }, args, wine(program, args));
  });

  test("`run --cpu` samples the copy by its own means, as it does the original", () => {
    const { file } = recordOnWindows([copy, "1000000"], ["--cpu"], 7);
    assert.ok(
      recordedStacks(file).some((stack) => /wmain .* caml_runstack In_fibers\.in_fiber Turns\.round/.test(stack)),
    );
  });
});
