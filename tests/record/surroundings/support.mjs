import { compile } from "../../support/ocaml.mjs";

const built = new Map();

/** The executable of cases.ml, which links the library if `form` is "linked". */
export function cases(compiler, form = "preloaded") {
  const key = `${compiler.name} ${form}`;
  if (!built.has(key)) {
    const sources = ["stubs.c", "cases.ml"].map((name) => `tests/record/surroundings/${name}`);
    const packages = form === "linked" ? ["unix", "holdfast"] : ["unix"];
    built.set(key, compile(compiler, { sources, packages, threads: true }));
  }
  return built.get(key);
}
