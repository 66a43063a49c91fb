import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { compile, libraryCSources, root, runTool, temporaryDirectory } from "./ocaml.mjs";

// Bytecode is portable: the 64-bit compiler's is joined to a 32-bit build of the runtime and the recorder.
export function compileFor32Bits(compiler, sources) {
  const runtime = runTool(join(root, "scripts/ocaml-32-bit"), [compiler.version]).trim();
  const { files, includes } = libraryCSources(compiler);
  const kernelHeaders = `-idirafter /usr/include/${runTool("gcc", ["-print-multiarch"]).trim()}`;
  const cc = [
    "/usr/bin/gcc",
    "-m32",
    kernelHeaders,
    "-D_GNU_SOURCE -D_FILE_OFFSET_BITS=64",
    `-I${runtime}`,
    ...includes,
  ].join(" ");
  // The compiler may ask for zstd, which that runtime does not use.
  const empty = temporaryDirectory();
  writeFileSync(join(empty, "libzstd.a"), "!<arch>\n");
  const flags = ["-compat-32", "-noautolink", "-I", runtime, "-I", empty, "-cc", cc, "-cclib", files.join(" ")];
  return compile(compiler, { sources, packages: ["holdfast"], bytecode: true, flags });
}
