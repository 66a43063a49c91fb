// `holdfast pdb`: what LLVM, dbghelp and winedbg read in the PDB, and what the command refuses.
import assert from "node:assert/strict";
import {
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, win32 } from "node:path";
import { describe, test } from "node:test";
import { holdfast } from "../support/command.mjs";
import { compile, runTool, temporaryDirectory } from "../support/ocaml.mjs";
import { askDbghelp, compileTurns, stamp, strippedCopy, symbolize } from "../support/pdb.mjs";
import { binutils, descriptorsOf, readImage, relocate, symbolsOf } from "../support/pe.mjs";
import { compileProbe, linuxHoldfast, windowsCompilers, windowsPath, wine } from "../support/windows.mjs";

const located = (program, compiler) => descriptorsOf(program, compiler).filter(({ source }) => source.length > 0);
const callsOf = (descriptors, distance = 0) => descriptors.map(({ address }) => address - 1 + distance);

function assertAll(actual, expected) {
  const wrong = expected.findIndex((one, index) => JSON.stringify(one) !== JSON.stringify(actual[index]));
  assert.deepEqual(actual[wrong], expected[wrong]);
}

const inWine = (frame) => ({ ...frame, file: win32.normalize(frame.file) });

/** LLVM gives each inlined call too; dbghelp's plain questions are about the function that owns the frame. */
function assertEveryCall(copy, descriptors, distance = 0) {
  assert.ok(descriptors.length > 100);
  const sources = descriptors.map(({ source }) => source);
  assertAll(symbolize(copy, callsOf(descriptors, distance)), sources);
  assertAll(
    askDbghelp(copy, callsOf(descriptors, distance)),
    sources.map((source) => inWine(source.at(-1))),
  );
}

function winedbg(program, ...commands) {
  const env = { WINEDLLOVERRIDES: "mscoree=;mshtml=" };
  const input = [...commands, "kill", "quit", ""].join("\n");
  return wine("winedbg", [windowsPath(program)], { input, env, cwd: dirname(program) }).stdout.replaceAll("\r", "");
}

/** Such as "Crash.outer crash.ml:15", for each frame of a backtrace in the program. */
const framesIn = (output) =>
  [...output.matchAll(/^(?:=>| {2}) ?\d+ 0x\w+ (.*?)(?:\+0x\w+)?\(.*?\)(?: \[(.*):(\d+)\])? in program /gm)].map(
    ([, name, file, line]) => (file?.endsWith(".ml") ? `${name} ${file.split("\\").at(-1)}:${line}` : name),
  );

for (const compiler of windowsCompilers) {
  describe(`OCaml ${compiler.version}`, () => {
    const ocamllex = compiler.tool("ocamllex.exe");
    const descriptors = located(ocamllex, compiler);
    const crash = compileTurns(compiler, ["crash.ml"]);

    test("every call of ocamllex has the frame table's function, line and inlined calls", () => {
      const answer = stamp(ocamllex);
      assertEveryCall(answer.copy, descriptors);
      assert.equal(answer.calls, descriptorsOf(ocamllex, compiler).length);
      assert.equal(answer.calls_with_lines, descriptors.length);
      assert.equal(answer.inlined_calls, descriptors.filter(({ source }) => source.length > 1).length);
      assert.ok(answer.inlined_calls > 100);
      assert.deepEqual(
        [answer.has_symbols, answer.has_fibers, answer.runtime_has_unwind_data, answer.warnings],
        [true, compiler.hasDomains, true, []],
      );
      assert.ok(runTool("llvm-pdbutil", ["dump", "--all", answer.pdb]).includes(`GUID: {${answer.guid}}`));
    });

    test("so it has when stripped, and when moved", () => {
      const answer = stamp(strippedCopy(ocamllex));
      assert.match(answer.warnings.join("\n"), /^.*ocamllex\.exe has no symbols[^\n]*$/);
      const { functions, globals } = stamp(ocamllex);
      assert.deepEqual([answer.functions, answer.globals], [functions, globals]);
      relocate(answer.copy, 0x7_0000_0000);
      assertEveryCall(answer.copy, descriptors, 0x7_0000_0000);
    });

    test("and when another linker has written a PDB in place of symbols", () => {
      const directory = temporaryDirectory();
      symlinkSync(runTool("sh", ["-c", "command -v ld.lld"]).trim(), join(directory, "ld.lld"));
      const flags = [`-B${directory}`, "-fuse-ld=lld", `-Wl,--pdb=${directory}/linker.pdb`].flatMap((flag) => [
        "-ccopt",
        `-link ${flag}`,
      ]);
      const twin = compileTurns(compiler, ["crash.ml"], { flags });
      const { bytes, coff } = readImage(twin);
      const program = join(directory, "program.exe");
      writeFileSync(program, bytes.fill(0, coff + 8, coff + 16));

      const answer = stamp(program);
      assert.deepEqual(answer.without_unwind_data, []);
      assert.match(answer.warnings[1], /the copy no longer refers to .*linker\.pdb/);
      assertEveryCall(answer.copy, located(twin, compiler));
      assert.equal(wine(answer.copy).status, wine(program).status);
    });

    test("C keeps its names and the lines of its DWARF", () => {
      const { copy } = stamp(crash);
      const address = symbolsOf(crash).get("caml_startup_common");
      const addresses = Array.from({ length: 40 }, (_, index) => address + 3 * index);
      const brief = ({ name, file, line }) => [name, file.split("/").at(-1), line];
      const expected = symbolize(crash, addresses).map((frames) => brief({ ...frames[0], name: frames.at(-1).name }));
      assert.ok(expected.every(([, , line]) => line > 0));
      assert.deepEqual(
        symbolize(copy, addresses).map(([frame]) => brief(frame)),
        expected,
      );
    });

    test("winedbg prints the whole stack of a crash, and a global", () => {
      const { copy } = stamp(crash);
      const [answer] = askDbghelp(copy, ["Crash.answer"]);
      const output = winedbg(copy, "cont", `x /d 0x${answer.toString(16)}`);
      assert.deepEqual(
        framesIn(output)
          .filter((frame) => frame !== "caml_c_call")
          .slice(0, 9),
        [
          "turns_crash",
          "Crash.inlined crash.ml:5",
          "Crash.inner crash.ml:12",
          "Crash.outer crash.ml:16",
          "Crash.outer crash.ml:15",
          "Crash crash.ml:18",
          "caml_program",
          "caml_start_program",
          "caml_startup_common",
        ],
        output,
      );
      assert.ok(framesIn(output).includes("wmain"), output);
      assert.match(output, /> 0*43\n/, "21, as OCaml represents it");
    });

    test("winedbg stops at a line, but only if the program comes to it", () => {
      const output = winedbg(stamp(crash).copy, "break crash.ml:9", "break crash.ml:11", "cont", "bt");
      assert.match(output, /Stopped on breakpoint 2 /);
      assert.deepEqual(framesIn(output).slice(0, 2), ["Crash.inner crash.ml:11", "Crash.outer crash.ml:16"], output);
    });

    test("the copy ends as the original does: by a crash, an exception or a stack that overflows", () => {
      const source = `let rec deep n = 1 + deep (n + 1)
        let () = (try ignore (deep 0) with Stack_overflow -> print_string "overflow"); raise Exit`;
      const env = { OCAMLRUNPARAM: "l=100k,b" };
      for (const program of [crash, compile(compiler, { sources: { "main.ml": source } })]) {
        const [plain, stamped] = [program, stamp(program).copy].map((path) => wine(path, [], { env }));
        assert.notEqual(plain.status, 0);
        assert.deepEqual([stamped.status, stamped.stdout], [plain.status, plain.stdout]);
      }
    });

    test("a program without -g has names and unwind data", () => {
      const program = compileTurns(compiler, ["turns.ml", "in_threads.ml"], { debug: false, threads: true });
      const { copy, without_unwind_data } = stamp(program);
      assert.deepEqual(without_unwind_data, []);
      const [, address] = [...symbolsOf(program)].find(([name]) => /^camlTurns..?choose_\d+$/.test(name));
      assert.deepEqual(askDbghelp(copy, [address + 40]), [{ name: "Turns.choose", file: "", line: Number.NaN }]);
    });
  });
}

const compiler = windowsCompilers.at(-1);
const program = compileTurns(compiler, ["crash.ml"]);
const original = readFileSync(program);

function changed(change) {
  const image = readImage(program);
  const path = join(temporaryDirectory(), "changed.exe");
  writeFileSync(path, change(image) ?? image.bytes);
  return path;
}

test("both systems write the same bytes, and say the same", () => {
  const [onWindows, onLinux] = [holdfast, linuxHoldfast].map((command) => {
    const cwd = temporaryDirectory();
    const { status, stdout, stderr } = command(["pdb", program, "-o", "debug"], { cwd });
    assert.deepEqual(readdirSync(join(cwd, "debug")), ["program.exe", "program.pdb"]);
    return {
      status,
      stdout,
      stderr,
      files: ["exe", "pdb"].map((end) => readFileSync(join(cwd, `debug/program.${end}`))),
    };
  });
  assert.deepEqual(onWindows, onLinux);
  assert.match(
    onLinux.stdout,
    /^Wrote debug\/program\.pdb: [\d,]+ OCaml functions.*\nWrote debug\/program\.exe, with unwind data for all/,
  );
  assert.ok(onLinux.stdout.split("\n").every((line) => line.length <= 100));
});

test("a source root goes before the program's files, but not the standard library's", () => {
  const descriptors = located(program, compiler);
  const calls = callsOf(
    ["crash.ml", "stdlib.ml"].map((file) => descriptors.find(({ source }) => source[0].file === file)),
  );
  const filesUnder = (root) =>
    symbolize(stamp(program, "--source-root", root).copy, calls).map(([frame]) => frame.file);
  assert.deepEqual(filesUnder("C:/work/café\\"), ["C:\\work\\café\\crash.ml", "stdlib.ml"]);
  assert.deepEqual(filesUnder("/home/me"), ["/home/me/crash.ml", "stdlib.ml"]);
  assert.deepEqual(filesUnder("."), [windowsPath(join(process.cwd(), "crash.ml")), "stdlib.ml"]);
});

test("a PDB of over 16 MiB keeps clear of the blocks of its free maps", () => {
  const name = (index) => `f${index}_${"long".repeat(490)}`;
  const source = Array.from({ length: 3000 }, (_, index) => `let ${name(index)} f = f () + 1\n`).join("");
  const large = compile(compiler, { sources: { "large.ml": source } });
  const { copy, pdb } = stamp(large);
  assert.ok(statSync(pdb).size > 17 << 20);
  assertEveryCall(copy, located(large, compiler));

  const blocks = [
    ...runTool("llvm-pdbutil", ["dump", "--streams", "--stream-blocks", pdb]).matchAll(/Blocks: \[(.*)\]/g),
  ];
  const used = blocks.flatMap(([, list]) => list.split(", ").filter(Boolean).map(Number));
  assert.ok(used.includes(4096) && used.includes(4099));
  assert.deepEqual(
    used.filter((block) => [1, 2].includes(block % 4096)),
    [],
  );
  assert.match(runTool("llvm-pdbutil", ["dump", "--globals", `--global-name=Large.${name(2999)}`, pdb]), /S_PROCREF/);
});

test("the copy keeps the original's symbols and what was appended, and has a right checksum", () => {
  const { copy } = stamp(changed(({ bytes }) => Buffer.concat([bytes, Buffer.from("appended")])));
  const { bytes, coff } = readImage(copy);
  assert.equal(bytes.subarray(-8).toString(), "appended");
  assert.equal(binutils("nm", copy), binutils("nm", program));
  const stated = bytes.readUInt32LE(coff + 84);
  const words = new Uint16Array(
    Uint8Array.from(Buffer.concat([bytes.fill(0, coff + 84, coff + 88)], bytes.length + (bytes.length % 2))).buffer,
  );
  assert.equal(stated, words.reduce((sum, word) => sum + word - (sum + word > 0xffff ? 0xffff : 0), 0) + bytes.length);
});

test("headers that are full are lengthened", () => {
  const full = changed(({ bytes, coff, sections }) => {
    const end = sections.at(-1).header + 40;
    const distance = Math.floor((bytes.readUInt32LE(coff + 80) - end) / 8) * 8;
    bytes.copy(bytes, coff - 4 + distance, coff - 4, end);
    bytes.writeUInt32LE(coff - 4 + distance, 0x3c);
  });
  const { copy } = stamp(full);
  assert.equal(readImage(copy).sections[0].fileOffset, readImage(program).sections[0].fileOffset + 512);
  assert.equal(wine(copy).status, wine(program).status);
  assertEveryCall(copy, located(program, compiler));
});

for (const [system, command] of Object.entries({ Windows: holdfast, Linux: linuxHoldfast })) {
  function assertRefuses(path, directory, status, message) {
    const result = command(["pdb", path, "-o", directory]);
    assert.deepEqual([result.status, result.stdout], [status, ""], result.stderr);
    assert.match(result.stderr, message);
  }

  test(`on ${system}, the original is never the output, by any path`, () => {
    const links = [
      (directory) => symlinkSync(dirname(program), directory),
      (directory) => mkdirSync(directory) ?? symlinkSync(program, join(directory, "program.exe")),
      (directory) => mkdirSync(directory) ?? symlinkSync(program, join(directory, "program.pdb")),
      (directory) => mkdirSync(directory) ?? linkSync(program, join(directory, "program.exe")),
    ];
    assertRefuses(program, dirname(program), 2, /program\.exe is the program itself/);
    for (const link of links) {
      const directory = join(temporaryDirectory(), "out");
      link(directory);
      assertRefuses(program, directory, 2, /program\.(exe|pdb) is the program itself/);
    }
    assert.deepEqual(readFileSync(program), original);
    assert.ok(!existsSync(program.replace(/exe$/, "pdb")));
  });

  test(`on ${system}, a file that cannot be stamped is named, with the cause, and nothing is written`, () => {
    const table = (image) => image.at(symbolsOf(program).get("camlCrash.frametable"));
    const cases = [
      [changed(({ bytes, coff }) => void bytes.writeUInt32LE(800, coff + 168)), /it is signed/],
      [changed(({ bytes, coff }) => void bytes.writeUInt16LE(0x14c, coff)), /it is a 32-bit program/],
      [changed(({ bytes, coff }) => void bytes.writeUInt16LE(0xaa64, coff)), /another processor/],
      [changed(({ bytes }) => bytes.subarray(0, 100_000)), /the file ends inside section 1/],
      [changed(({ bytes }) => bytes.subarray(0, -100)), /the data ends inside a value at byte \d+/],
      [changed((image) => void image.bytes.writeUInt32LE(1 << 30, table(image))), /frame tables are damaged/],
      [changed(() => Buffer.from("\x7fELF")), /it is not a Windows executable/],
      [changed(() => Buffer.alloc(0)), /it is not a Windows executable/],
      [compileProbe("echo"), /it has no native OCaml code/],
      [stamp(program).copy, /it is already a copy that `holdfast pdb` made/],
    ];
    const directory = join(temporaryDirectory(), "out");
    for (const [path, cause] of cases)
      assertRefuses(path, directory, 1, new RegExp(`^holdfast: .*\\.exe: .*${cause.source}`));
    assertRefuses("absent.exe", directory, 1, /absent\.exe: cannot open/);
    assert.ok(!existsSync(directory));
    assert.match(command(["pdb", program]).stderr, /-o DIR/);
  });
}
