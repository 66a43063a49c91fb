// The recorder keeps to the C that MSVC accepts, as far as clang can tell without MSVC's headers.
import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { libraryCSources, runTool, temporaryDirectory } from "../support/ocaml.mjs";
import { windowsCompilers } from "../support/windows.mjs";

const MSVC_HEADERS = `
  assert.h ctype.h errno.h float.h inttypes.h limits.h locale.h math.h setjmp.h signal.h stdarg.h stdbool.h stddef.h
  stdint.h stdio.h stdlib.h string.h time.h wchar.h
  fcntl.h intrin.h io.h malloc.h process.h psapi.h tlhelp32.h windows.h`.split(/\s+/);
const GNU_WORDS =
  /\b(__attribute__|__builtin_\w+|__atomic_\w+|__sync_\w+|_*(asm|typeof)_*|__extension__|__auto_type|__int128|__thread|ssize_t|pid_t)\b/;

/** What the files would be to MSVC: the system's headers that they ask for, and their text without those. */
function preprocessAsMsvc(files, includes, standardLibrary) {
  const stubs = temporaryDirectory();
  mkdirSync(join(stubs, "caml"));
  copyFileSync(join(standardLibrary, "caml/version.h"), join(stubs, "caml/version.h"));
  const flags = ["--target=x86_64-pc-windows-msvc", "-nostdinc", "-w", `-I${stubs}`, ...includes];

  const dependencies = runTool("clang", [...flags, "-M", "-MG", ...files]).split(/\s+/);
  const headers = [...new Set(dependencies.filter((path) => /^[^/].*\.h$/.test(path)))];
  for (const header of headers) {
    mkdirSync(dirname(join(stubs, header)), { recursive: true });
    writeFileSync(join(stubs, header), "");
  }
  return { headers, text: runTool("clang", [...flags, "-E", "-P", ...files]) };
}

function objections(files, includes, compiler) {
  const { headers, text } = preprocessAsMsvc(files, includes, compiler.env.OCAMLLIB);
  // OCaml 5's own headers need C11 atomics, so there MSVC is run with them.
  const allowed = compiler.hasDomains ? [...MSVC_HEADERS, "stdatomic.h"] : MSVC_HEADERS;
  const code = text.replace(/"(\\.|[^"\\\n])*"/g, '""');
  return [
    ...headers.filter((header) => !header.startsWith("caml/") && !allowed.includes(header)),
    ...new Set(code.split("\n").filter((line) => GNU_WORDS.test(line))),
  ];
}

for (const compiler of windowsCompilers) {
  const library = libraryCSources(compiler);
  const files = [...library.files, ...libraryCSources(compiler, "recorder/ocaml/memtrace").files];

  test(`with OCaml ${compiler.version}, MSVC would meet no GNU extension and no POSIX header`, () => {
    assert.deepEqual(objections(files, library.includes, compiler), []);
  });

  test(`with OCaml ${compiler.version}, it is strict C11 without variable-length arrays`, () => {
    const strict = ["-std=c11", "-pedantic-errors", "-Werror=vla", "-Werror=pointer-arith", "-Werror=implicit"];
    const system = ["--target=x86_64-w64-mingw32", "-isystem", compiler.env.OCAMLLIB];
    runTool("clang", [...system, ...strict, "-fsyntax-only", ...library.includes, ...files]);
  });
}

test("the check finds what it looks for", () => {
  const file = join(temporaryDirectory(), "gnu.c");
  const guarded = "#ifdef __GNUC__\nint b __attribute__((unused));\n#endif\n";
  writeFileSync(file, `#include <unistd.h>\nint a = __builtin_clz(1);\n${guarded}`);
  assert.deepEqual(objections([file], [], windowsCompilers[0]), ["unistd.h", "int a = __builtin_clz(1);"]);
});
