// Files for macOS, made by clang and lld without any of Apple's.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryDirectory } from "./files.mjs";
import { runTool } from "./ocaml.mjs";

/** Debian puts some of LLVM's tools on PATH only with their version. */
export const llvm = (tool, args, options) =>
  runTool(runTool("clang", [`-print-prog-name=${tool}`]).trim(), args, options);

export const SMALL_PROGRAM = `
  long camlMain$table[2] = {1};
  static char untouched[1 << 17];
  __attribute__((visibility("hidden"))) int hidden = 3;
  __attribute__((noinline)) static int helper(int x) { return untouched[x]++; }
  int camlMain$map_12(int x) { return helper(x) + hidden; }
  int main(void) { return camlMain$map_12(1); }`;

/** An executable, or with "-dylib" or "-bundle" among the linker's flags a library. */
export function linkMacho(processor, source, { compiling = [], linking = [] } = {}) {
  const cwd = temporaryDirectory();
  writeFileSync(join(cwd, "program.c"), source);
  runTool("clang", [`--target=${processor}-apple-macos11`, "-c", "program.c", ...compiling], { cwd });
  const platform = ["-arch", processor, "-platform_version", "macos", "11", "11", "-undefined", "dynamic_lookup"];
  llvm("ld64.lld", [...platform, "program.o", "-o", "program", ...linking], { cwd });
  return join(cwd, "program");
}

export function universal(...parts) {
  const path = join(temporaryDirectory(), "universal");
  llvm("llvm-lipo", ["-create", ...parts, "-output", path]);
  return path;
}
