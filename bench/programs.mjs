// Large programs that we did not write, as Debian ships them, each with a few seconds of work.
import { copyFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compilers, runTool } from "../tests/support/ocaml.mjs";
import { temporaryDirectory } from "./measure.mjs";

const [system] = compilers;
const LOOPS = `
  int grid[40][40];
  int main(void) {
    int sum = 0;
    for (int row = 0; row < 40; row++)
      for (int column = 0; column < 40; column++) {
        grid[row][column] = row * column;
        for (int step = 0; step < 12; step++) sum += grid[row][column] % (step + 1);
      }
    return sum;
  }`;

/** Each fills a new directory, and gives the command line to run there. */
const preparations = {
  ocamlopt(cwd) {
    const library = system.run("ocamlopt", ["-where"]).trim();
    const names = [..."abcdefghijkl"].map((name) => `${name}.ml`);
    for (const name of names) copyFileSync(join(library, "camlinternalFormat.ml"), join(cwd, name));
    return ["ocamlopt.opt", "-w", "-a", "-g", "-c", ...names];
  },
  "ocamlc.byte"(cwd) {
    return ["ocamlc.byte", ...preparations.ocamlopt(cwd).slice(1)];
  },
  js_of_ocaml(cwd) {
    writeFileSync(join(cwd, "main.ml"), "let () = ignore (Compile.implementation, Typemod.type_implementation)");
    const libraries = ["-I", "+compiler-libs", "ocamlcommon.cma", "ocamlbytecomp.cma"];
    system.run("ocamlc", ["-g", ...libraries, "main.ml", "-o", "main.byte"], { cwd });
    return ["js_of_ocaml", "--quiet", "main.byte"];
  },
  coqc(cwd) {
    copyFileSync(join(runTool("coqc", ["-where"]).trim(), "theories/Lists/List.v"), join(cwd, "Copy.v"));
    return ["coqc", "-w", "-all", "Copy.v"];
  },
  "frama-c"(cwd) {
    writeFileSync(join(cwd, "loops.c"), LOOPS);
    return ["frama-c", "-quiet", "-eva", "-eva-slevel", "30000", "loops.c"];
  },
  why3() {
    const library = join(runTool("why3", ["--print-datadir"]).trim(), "stdlib");
    const files = ["int", "list", "map", "array", "bv", "ieee_float"].map((name) => join(library, `${name}.mlw`));
    return ["why3", "prove", "--type-only", ...files];
  },
  "dose-distcheck"(cwd) {
    const lists = "/var/lib/apt/lists";
    const list = readdirSync(lists).find((name) => /_dists_[a-z]+_main_binary-\w+_Packages/.test(name));
    writeFileSync(join(cwd, "Packages"), runTool("/usr/lib/apt/apt-helper", ["cat-file", join(lists, list)]));
    return ["sh", "-c", "dose-distcheck --summary deb://Packages || test $? = 1"];
  },
};

/** Gives { commandLine, cwd }. */
export function prepareProgram(name) {
  const cwd = temporaryDirectory();
  return { commandLine: preparations[name](cwd), cwd };
}
