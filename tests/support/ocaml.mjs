// The supported OCaml compilers, and programs built with them.
//
//     for (const compiler of compilers) {
//       test(`a leak is found on ${compiler.version}`, () => {
//         const program = compile(compiler, { sources: ["examples/leak.ml"], packages: ["holdfast"] });
//         ...
//
// `compilers` is the system's own, unless HOLDFAST_OCAML names others, as scripts/with-ocaml does. Those of a newer
// Debian run only inside that script.
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { onTarget, root, temporaryDirectory } from "./files.mjs";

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

/** As runTool, for a program that a compiler of ours made. */
export const runProgram = (program, args, options) => runTool(...onTarget(program, args), options);

export class Compiler {
  #env;
  #libraries;
  #portable;
  #isPortable = false;

  /** `name` is such as "5.4" or "5.4-flambda". `family` is "ocaml" or "windows-ocaml": scripts/with-FAMILY provides it. */
  constructor(name, family = "ocaml") {
    this.family = family;
    this.name = name;
    this.version = name.split("-")[0];
    this.hasDomains = this.isAtLeast("5.0");
  }

  /** The same compiler, with the portable build of our libraries. Unless HOLDFAST_OCAML is set, it is that on PATH. */
  get portable() {
    if (!this.#portable) {
      this.#portable = new Compiler(this.name, this.family);
      this.#portable.#isPortable = true;
      this.#portable.#env = { ...(process.env.HOLDFAST_OCAML ? this.env : process.env), HOLDFAST_PORTABLE: "1" };
    }
    return this.#portable;
  }

  isAtLeast(version) {
    return this.version.localeCompare(version, "en", { numeric: true }) >= 0;
  }

  /** One of the values that `ocamlopt -config` prints, such as "flambda". */
  setting(name) {
    return this.run("ocamlopt", ["-config-var", name]).trim();
  }

  /** The whole environment in which ocamlopt, ocamlrun, ocamlfind and dune are this compiler's. */
  get env() {
    this.#env ??= JSON.parse(
      runTool(join(root, `scripts/with-${this.family}`), [
        this.name,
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
      const directory = join(root, "build", `${this.family}-${this.name}${this.#isPortable ? "-portable" : ""}`);
      mkdirSync(join(root, "build"), { recursive: true });
      const options = ["--root", root, "--build-dir", directory, "--profile=release", "--promote-install-files=false"];
      const env = this.#envWithCcache(`${directory}.ccache`);
      const lock = process.platform === "linux" ? ["flock", `${directory}.lock`] : [];
      const [command, ...args] = [...lock, "dune", "build", ...options, "@install"];
      this.run(command, args, { env });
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

const known = new Map();

/** One compiler, whatever HOLDFAST_OCAML says. */
export function compilerFor(name) {
  if (!known.has(name)) {
    known.set(name, new Compiler(name));
  }
  return known.get(name);
}

const systemVersion = () => runTool("ocamlopt", ["-version"]).split(".").slice(0, 2).join(".");

export const compilers = (process.env.HOLDFAST_OCAML ?? systemVersion()).split(",").map(compilerFor);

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
 * debug:    false leaves out -g, so that the executable itself gives no names
 * bytecode: builds bytecode with the runtime linked in, which needs no environment to run
 */
export function compile(compiler, options) {
  const { sources, packages = [], threads = false, bytecode = false, debug = true, flags = [], name } = options;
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
      ...["-linkpkg", ...(debug ? ["-g"] : []), ...flags, ...files, "-o", output],
    ],
    { cwd: directory, env: needsOurs ? compiler.envWithLibraries : compiler.env },
  );
  return output;
}

/** The C files that dune compiled for one of this repository's libraries, and the flags that find their headers. */
export function libraryCSources(compiler, folder = "recorder/ocaml") {
  const copy = join(compiler.libraries, "../../../default");
  const files = readdirSync(join(copy, folder)).filter((name) => name.endsWith(".c"));
  const includes = ["recorder", "recorder/ocaml", "lib"].map((path) => `-I${join(copy, path)}`);
  return { files: files.map((name) => join(copy, folder, name)), includes };
}
