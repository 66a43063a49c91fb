// Gathers the inputs that each target starts from: node seeds.mjs BUILD_DIRECTORY [TARGET...]
//
// They are the files in seeds/TARGET and findings/TARGET, and what is made here from the fixtures or by a compiler.
import { createHash } from "node:crypto";
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { fixture } from "../support/command.mjs";
import { root, temporaryDirectory } from "../support/files.mjs";
import { linkMacho, SMALL_PROGRAM, universal } from "../support/macho.mjs";
import { Compiler, compile, compilerFor, runTool } from "../support/ocaml.mjs";
import { fxtTrace, peFile, shortPackets, smallRings } from "./made_seeds.mjs";

const [build, ...chosen] = process.argv.slice(2);
const MAX_BYTES = 32768;

const own = (...parts) => join(root, "tests/fuzz", ...parts);
const filesIn = (directory) => (existsSync(directory) ? readdirSync(directory).sort() : []);

function plain(path) {
  if (path.endsWith(".zst")) return runTool("zstd", ["-dc", path], { encoding: "buffer" });
  return path.endsWith(".gz") ? gunzipSync(readFileSync(path)) : readFileSync(path);
}

const fixtures = (folder, pattern) =>
  filesIn(fixture(folder))
    .filter((name) => pattern.test(name))
    .map((name) => plain(fixture(folder, name)));

const inUtf16 = (path) => Buffer.from(`\ufeff${readFileSync(path, "utf8").replaceAll("\n", "\r\n")}`, "utf16le");

function elfFile(dwarfVersion) {
  const cwd = temporaryDirectory();
  const source = `int camlMain__map_12(int x) {\nreturn x * 3; }\n#line 900 "lib/other.ml"\nint camlA__fun_7(int x) {
    while (x % 7)\nx += camlMain__map_12(x);\nreturn x; }\n__thread int counter;`;
  writeFileSync(join(cwd, "seed.c"), source);
  const flags = [`-gdwarf-${dwarfVersion}`, `-fdebug-prefix-map=${cwd}=/src`, "-shared", "-fPIC", "-nostdlib"];
  runTool("clang", [...flags, "-Wl,-z,noseparate-code,-z,norelro", "seed.c", "-o", "seed"], { cwd });
  return readFileSync(join(cwd, "seed"));
}

/** The executable, and the table of sections that -output-obj makes of the same program. */
function bytecodeFiles(version) {
  const cwd = temporaryDirectory();
  copyFileSync(own("bytecode.ml"), join(cwd, "seed.ml"));
  const link = (...flags) => compilerFor(version).run("ocamlc", ["-nopervasives", "-g", "seed.ml", ...flags], { cwd });
  link("-without-runtime", "-o", "seed");
  link("-output-obj", "-o", "table.c");
  const file = readFileSync(join(cwd, "seed"));
  const start = Buffer.from(Uint16Array.of(4, file.readUInt32BE(file.lastIndexOf("CODE") + 4) / 4).buffer);
  const table = readFileSync(join(cwd, "table.c"), "utf8").match(/caml_sections\[\] = \{([^}]*)/)[1];
  return [file, Buffer.from(table.match(/\d+/g).map(Number))].map((bytes) => Buffer.concat([start, bytes]));
}

/** One unit and the runtime's assembly, without the rest that would let it run; with symbols and without. */
function windowsPrograms(version) {
  const cwd = temporaryDirectory();
  const compiler = new Compiler(version, "windows-ocaml");
  const tool = (name, ...args) => runTool(`x86_64-w64-mingw32-${name}`, args, { cwd });
  copyFileSync(own("pdb.ml"), join(cwd, "seed.ml"));
  compiler.run("ocamlopt", ["-g", "-nopervasives", "-dstartup", "-cc", "true", "seed.ml", "-o", "seed"], { cwd });
  const flexdllTable =
    '.data; .quad 2, caml_c_call, 1f, caml_frametable, 2f; 1: .asciz "caml_c_call"; 2: .asciz "caml_frametable"';
  writeFileSync(join(cwd, "table.s"), `${flexdllTable}\n`);
  tool("as", "seed.startup.s", "table.s", "-o", "startup.o");
  tool("ar", "x", join(compiler.env.OCAMLLIB, "libasmrun.a"), "amd64.o");
  const flags = [
    "--noinhibit-exec",
    "--no-insert-timestamp",
    "--build-id",
    "--disable-reloc-section",
    "--strip-debug",
    "--discard-all",
  ];
  tool("ld", ...flags, "startup.o", "seed.o", "amd64.o", "-o", "seed.exe");
  tool("strip", "seed.exe", "-o", "stripped.exe");
  return ["seed.exe", "stripped.exe"].map((name) => readFileSync(join(cwd, name)));
}

/** The inputs of the target `core` change these. Each is kept until core.ml changes. */
function makeCores() {
  const source = readFileSync(own("core.ml"), "utf8");
  const cwd = join(build, "cores");
  const stamp = join(cwd, "core.ml");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === source) return;
  mkdirSync(cwd, { recursive: true });
  for (const [number, version] of ["4.14", "5.3"].entries()) {
    const program = compile(compilerFor(version), {
      sources: { "core.ml": source },
      threads: true,
      packages: ["unix"],
    });
    copyFileSync(program, join(cwd, `${number}.exe`));
    const commands = ["run", `gcore ${number}.core`].flatMap((command) => ["-ex", command]);
    const env = { PATH: process.env.PATH, OCAMLRUNPARAM: "s=4k,h=32k,i=32k,d=2", MALLOC_ARENA_MAX: "1" };
    runTool("gdb", ["-nx", "-batch", "-readnever", ...commands, `./${number}.exe`], { cwd, env });
  }
  writeFileSync(stamp, source);
}

const made = {
  bytecode: () => ["4.14", "5.3"].flatMap(bytecodeFiles),
  core() {
    makeCores();
    const changes = (number) => createHash("shake128", { outputLength: 400 }).update(`${number}`).digest();
    return [Buffer.of(0), Buffer.of(1), ...[0, 1, 2, 3, 4, 5].map(changes)];
  },
  elf: () => [4, 5].map(elfFile),
  eventlog: () => fixtures("ghc", /\.eventlog\.gz$/),
  folded: () => [inUtf16(own("seeds/folded/stacks.txt"))],
  fxt: () => [fxtTrace("eio"), fxtTrace("gc")],
  holdfast: () => fixtures("recording", /\.holdfast$/),
  prof: () => fixtures("ghc", /\.prof$/),
  hp: () => fixtures("ghc", /\.hp$/),
  macho() {
    const library = linkMacho("x86_64", "int camlMain$map_12(int x) { return x; }", { linking: ["-dylib"] });
    return [linkMacho("x86_64", SMALL_PROGRAM), library, universal(library)].map((path) => readFileSync(path));
  },
  memtrace: () => fixtures("memtrace", /\.ctf(\.zst)?$/).map(shortPackets),
  mirage: () => fixtures("timeline", /\.ctf$/),
  pdb: () => ["4.14", "5.3"].flatMap(windowsPrograms),
  pe: () => [peFile()],
  perf: () => [inUtf16(own("seeds/perf/threads.txt")).swap16()],
  queries: () =>
    readFileSync(own("queries.txt"), "utf8")
      .split("\n\n")
      .map((lines) => Buffer.from(lines)),
  runtime_events: () => fixtures("timeline", /\.events\.zst$/).map(smallRings),
  control: () =>
    ["02046e616d656403", "00e807026f6b", "2a07010203040506070864010261620163"].map((body) =>
      Buffer.from(`89484643${(body.length / 2).toString(16).padStart(2, "0")}000000${body}`, "hex"),
    ),
  unpack() {
    const path = own("seeds/folded/stacks.txt");
    const packed = [gzipSync(readFileSync(path)), runTool("zstd", ["-c", path], { encoding: "buffer" })];
    return [...packed, ...packed.map((member) => Buffer.concat([member, member]))];
  },
};

const targets = runTool(join(build, "fuzzer"), ["--list"]).trim().split("\n");
for (const target of chosen.length ? chosen : targets) {
  if (!targets.includes(target)) throw new Error(`no target named ${target}; there are: ${targets.join(", ")}`);
  const directory = join(build, "seeds", target);
  rmSync(directory, { recursive: true, force: true });
  mkdirSync(directory, { recursive: true });
  for (const [number, bytes] of (made[target]?.() ?? []).entries()) {
    writeFileSync(join(directory, `made-${number}`), bytes.subarray(0, MAX_BYTES));
  }
  for (const folder of ["seeds", "findings"]) {
    for (const name of filesIn(own(folder, target))) copyFileSync(own(folder, target, name), join(directory, name));
  }
  if (filesIn(directory).length === 0)
    throw new Error(`${target} has no seeds; put some in tests/fuzz/seeds/${target}`);
}
