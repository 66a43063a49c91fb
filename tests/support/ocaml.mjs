// The supported OCaml compilers, and programs built with them.
//
//     for (const compiler of compilers) {
//       test(`a leak is found on ${compiler.version}`, () => {
//         const program = compile(compiler, { sources: ["examples/leak.ml"], packages: ["holdfast"] });
//         ...
//
// HOLDFAST_OCAML=5.3,4.14 narrows `compilers` for a quick run.
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { root, temporaryDirectory } from "./files.mjs";

export { root, temporaryDirectory };

/** Runs a build step and returns its standard output; throws with all its output if it fails. */
export function runTool(command, args, options = {}) {
  const result = spawnSync(command, args, { encoding: "utf8", maxBuffer: 1 << 28, timeout: 900_000, ...options });
  if (result.status !== 0) {
    const cause = result.error ?? `${result.stdout}${result.stderr}`;
    throw new Error(`${[command, ...args].join(" ")} failed:\n${cause}`);
  }
  return result.stdout;
}

export class Compiler {
  #env;
  #libraries;

  /** `family` is "ocaml" or "windows-ocaml": scripts/with-FAMILY provides it. */
  constructor(version, family = "ocaml") {
    this.family = family;
    this.version = version;
    this.hasDomains = !version.startsWith("4.");
  }

  /** The whole environment in which ocamlopt, ocamlrun, ocamlfind and dune are this compiler's. */
  get env() {
    this.#env ??= JSON.parse(
      runTool(join(root, `scripts/with-${this.family}`), [
        this.version,
        process.execPath,
        "-p",
        "JSON.stringify(process.env)",
      ]),
    );
    return this.#env;
  }

  /** The absolute path of one of its programs, such as "ocamlopt.opt". */
  tool(name) {
    return this.run("sh", ["-c", 'command -v "$0"', name]).trim();
  }

  run(command, args, options = {}) {
    return runTool(command, args, { env: this.env, ...options });
  }

  // dune recompiles every C file when any changes. ccache stands in for a compiler when it is called by its name.
  #envWithCcache(directory) {
    const script = 'if ccache=$(command -v ccache); then mkdir -p "$0" && ln -sf "$ccache" "$0/$(basename "$1")"; fi';
    this.run("sh", ["-c", script, directory, this.run("ocamlc", ["-config-var", "c_compiler"]).trim()]);
    return { ...this.env, PATH: `${directory}:${this.env.PATH}` };
  }

  /** The directory of this repository's findlib packages, brought up to date once per process. */
  get libraries() {
    if (!this.#libraries) {
      const directory = join(root, "build", `${this.family}-${this.version}`);
      mkdirSync(join(root, "build"), { recursive: true });
      const options = ["--root", root, "--build-dir", directory, "--profile=release", "--promote-install-files=false"];
      const env = this.#envWithCcache(`${directory}.ccache`);
      this.run("flock", [`${directory}.lock`, "dune", "build", ...options, "@install"], { env });
      this.#libraries = join(directory, "install/default/lib");
    }
    return this.#libraries;
  }

  /** As `env`, with holdfast-types on PATH. */
  get envWithTypeReader() {
    return { ...this.env, PATH: `${join(this.libraries, "../bin")}:${this.env.PATH}` };
  }

  /** As `env`, and findlib and dune also find this repository's packages. */
  get envWithLibraries() {
    const path = [this.libraries, this.env.OCAMLPATH].filter(Boolean).join(":");
    return { ...this.env, OCAMLPATH: path, CAML_LD_LIBRARY_PATH: join(this.libraries, "stublibs") };
  }
}

const allCompilers = ["4.13", "4.14", "5.3"].map((version) => new Compiler(version));
const wanted = process.env.HOLDFAST_OCAML?.split(",");

export const compilers = wanted ? wanted.map((version) => compilerFor(version)) : allCompilers;

/** One compiler, whatever HOLDFAST_OCAML says. */
export function compilerFor(version) {
  const compiler = allCompilers.find((candidate) => candidate.version === version);
  if (!compiler) {
    throw new Error(`OCaml ${version} is not among ${allCompilers.map((known) => known.version).join(", ")}`);
  }
  return compiler;
}

/** Puts sources, given as paths from the repository's root or as { name: text }, in `directory`; returns the names. */
export function placeSources(sources, directory) {
  if (Array.isArray(sources)) {
    for (const path of sources) {
      copyFileSync(resolve(root, path), join(directory, basename(path)));
    }
    return sources.map((path) => basename(path));
  }
  for (const [name, text] of Object.entries(sources)) {
    writeFileSync(join(directory, name), text);
  }
  return Object.keys(sources);
}

/**
 * Builds a program with -g in a new directory and returns the executable's path. Locations name the bare file.
 *
 * sources:  .mli, .ml, .c and .h files in link order, as for placeSources
 * packages: findlib packages, such as "unix", "holdfast" or "holdfast.memtrace"
 * bytecode: builds bytecode with the runtime linked in, which needs no environment to run
 */
export function compile(compiler, { sources, packages = [], threads = false, bytecode = false, flags = [], name }) {
  const directory = temporaryDirectory();
  const files = placeSources(sources, directory).filter((file) => !file.endsWith(".h"));
  const output = join(directory, name ?? "program.exe");
  const linked = threads ? ["threads.posix", ...packages] : packages;
  const needsOurs = packages.some((wantedPackage) => wantedPackage.startsWith("holdfast"));
  compiler.run(
    "ocamlfind",
    [
      ...(bytecode ? ["ocamlc", "-custom"] : ["ocamlopt"]),
      ...(threads ? ["-thread"] : []),
      ...linked.flatMap((linkedPackage) => ["-package", linkedPackage]),
      ...["-linkpkg", "-g", ...flags, ...files, "-o", output],
    ],
    { cwd: directory, env: needsOurs ? compiler.envWithLibraries : compiler.env },
  );
  return output;
}

/** The C files that dune compiled for one of this repository's libraries, and the flags that find their headers. */
export function libraryCSources(compiler, folder = "recorder/ocaml") {
  const copy = join(compiler.libraries, "../../../default");
  const files = readdirSync(join(copy, folder)).filter((name) => name.endsWith(".c"));
  const includes = ["recorder", "recorder/ocaml", "lib", "src"].map((path) => `-I${join(copy, path)}`);
  return { files: files.map((name) => join(copy, folder, name)), includes };
}
