// The reader of Mach-O files against llvm-nm, and the files of macos/ folders over a mock of the system.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root, temporaryDirectory } from "../support/files.mjs";
import { linkMacho, llvm, SMALL_PROGRAM, universal } from "../support/macho.mjs";
import { runTool } from "../support/ocaml.mjs";

const mock = join(temporaryDirectory(), "mock_system");
const sources = ["tests/macos/mock_system.c", "lib/os/macos/own_process.c", "lib/object/macos/loaded_images.c"];
const library = ["build/linux/libholdfast_core.a", "-lpthread", "-ldl", "-lm"];
runTool("cc", ["-Wall", "-Wextra", "-Werror", "-Ilib", ...sources, ...library, "-o", mock], { cwd: root });

const lines = (text) => text.split("\n").filter(Boolean);
const read = (processor, path) => lines(runTool(mock, ["file", processor, path])).sort();

/** What llvm-nm says is defined in a section, less the thread-local variables. */
function listed(processor, path, slide = 0n) {
  return lines(llvm("llvm-nm", ["-m", `--arch=${processor}`, path]))
    .map((line) => line.match(/^([0-9a-f]{16}) \(__\w+,(?!__thread)\w+\) .* _(\S+)$/))
    .filter(Boolean)
    .map(([, address, name]) => `${BigInt.asUintN(64, BigInt(`0x${address}`) + slide)} ${name}`)
    .sort();
}

const namesOf = (symbols) => symbols.map((symbol) => symbol.split(" ")[1]).sort();

function changed(path, change) {
  const copy = join(temporaryDirectory(), "changed");
  const bytes = readFileSync(path);
  const result = change(bytes);
  writeFileSync(copy, Buffer.isBuffer(result) ? result : bytes);
  return copy;
}

const PROGRAM = `${SMALL_PROGRAM}
  __thread int counter = 1;
  __thread int zeroed;
  extern int elsewhere;
  int camlLwt$$$3e$$3e$$3d_7(void) { return counter + zeroed + elsewhere; }
  __asm__(".globl _absolute\\n_absolute = 5");`;
const NAMES = ["camlLwt$$$3e$$3e$$3d_7", "camlMain$map_12", "camlMain$table", "helper", "hidden", "main", "untouched"];

const programs = {};
for (const processor of ["arm64", "x86_64"]) {
  const program = linkMacho(processor, PROGRAM, { compiling: ["-g"] });
  programs[processor] = program;

  test(`an executable for ${processor} has the symbols that llvm-nm lists`, () => {
    assert.match(llvm("llvm-nm", ["-a", program]), / FUN _main/, "the table has entries for debuggers too");
    assert.deepEqual(read(processor, program), listed(processor, program));
    assert.deepEqual(namesOf(read(processor, program)), ["_mh_execute_header", ...NAMES]);
  });

  test(`a stripped executable for ${processor} has fewer`, () => {
    const stripped = join(temporaryDirectory(), "stripped");
    llvm("llvm-strip", ["-x", program, "-o", stripped]);
    assert.deepEqual(read(processor, stripped), listed(processor, stripped));
    assert.ok(!namesOf(read(processor, stripped)).includes("helper"));
  });

  test(`a process on ${processor} has those of each image, moved by its slide`, () => {
    const libraries = ["-dylib", "-bundle"].map((kind) => linkMacho(processor, PROGRAM, { linking: [kind] }));
    const images = [program, ...libraries];
    const ofSystem = changed(libraries[0], (bytes) => bytes.writeUInt8(0x80, 27));
    const unreadable = changed(libraries[0], (bytes) => bytes.writeUInt32LE(1000, 16));
    const output = lines(runTool(mock, ["loaded", unreadable, ofSystem, ...images]));
    const expected = images.flatMap((path, index) => listed(processor, path, BigInt(output[2 + index])));
    assert.ok(expected.length >= images.length * NAMES.length);
    assert.deepEqual(output.slice(2 + images.length).sort(), expected.sort());
  });
}

test("a universal file gives each processor its own, with offsets of either width", () => {
  const both = universal(programs.arm64, programs.x86_64);
  const wide = changed(both, (bytes) => {
    const entries = [8, 28].map((start) => Buffer.from(bytes.subarray(start, start + 20)));
    const zeros = Buffer.alloc(4);
    const widen = (entry) => [entry.subarray(0, 8), zeros, entry.subarray(8, 12), zeros, entry.subarray(12), zeros];
    Buffer.concat(entries.flatMap(widen)).copy(bytes, 8);
    bytes.writeUInt32BE(0xcafebabf, 0);
  });
  assert.notDeepEqual(read("arm64", both), read("x86_64", both));
  for (const processor of ["arm64", "x86_64"]) {
    for (const path of [both, wide]) assert.deepEqual(read(processor, path), listed(processor, path));
  }
});

test("a file that is foreign or damaged is refused with the cause", () => {
  const cut = (length) => changed(programs.arm64, (bytes) => bytes.subarray(0, length));
  const causes = [
    [mock, /not a Mach-O file of 64 bits/],
    [programs.x86_64, /no code for arm64/],
    [universal(programs.x86_64), /no code for arm64/],
    [cut(20), /ends inside a value at byte 20/],
    [cut(200), /at byte 32/],
    [cut(4096), /ends inside a value/],
    [changed(programs.arm64, (bytes) => bytes.writeUInt32LE(0, 36)), /a load command is too short at byte 40/],
  ];
  for (const [path, cause] of causes) assert.throws(() => read("arm64", path), cause);
});

test("a process knows its executable and its size", () => {
  // In struct task_vm_info, resident_size, resident_size_peak and external are at these offsets.
  const sizes = [16, 24, 64].map((offset) => (144 - offset) * 1000).join(" ");
  assert.deepEqual(lines(runTool(mock, ["process"])), ["/Applications/server", sizes, "48"]);
});
