// The cabal package, and Haskell programs built with it.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root, temporaryDirectory } from "./files.mjs";
import { runTool } from "./ocaml.mjs";

const release = runTool("ghc", ["--numeric-version"]).trim();

/** Of the GHC on PATH, as its headers count: 900, 906, 910. */
export const ghcVersion = release
  .split(".")
  .slice(0, 2)
  .reduce((major, minor) => major * 100 + Number(minor), 0);

const build = join(root, "build", `ghc-${release}`);
const distribution = join(build, "dist");

/** Cabal does not notice a changed header or a new file for `configure` to list, and may not link changed C again. */
function discardIfStale() {
  const hash = createHash("sha256");
  for (const directory of ["recorder/ghc/cbits", "recorder/core", "lib"]) {
    for (const name of readdirSync(join(root, directory), { recursive: true }).sort()) {
      hash.update(/\.[ch]$/.test(name) ? readFileSync(join(root, directory, name)) : name);
    }
  }
  const stamp = join(build, hash.digest("hex"));
  if (!existsSync(stamp)) {
    rmSync(build, { recursive: true, force: true });
    mkdirSync(build, { recursive: true });
    writeFileSync(stamp, "");
    // An empty configuration names no package server.
    writeFileSync(join(build, "config"), "");
  }
}

function cabal(...args) {
  const options = { cwd: join(root, "examples/haskell"), env: { ...process.env, CABAL_DIR: build } };
  return runTool("cabal", [...args, "--offline", "-v0", `--builddir=${distribution}`], options);
}

let isBuilt = false;

function buildOnce() {
  if (!isBuilt) {
    discardIfStale();
    cabal("build", "all");
    isBuilt = true;
  }
}

/** The path of a program of examples/haskell, which cabal builds with profiling. */
export function haskellExample(name) {
  buildOnce();
  return cabal("list-bin", name).trim();
}

/** Builds a source, given from the repository's root, and returns the executable's path. */
export function compileHaskell(source, flags = []) {
  buildOnce();
  const databases = join(distribution, "packagedb");
  const directory = temporaryDirectory();
  const output = join(directory, "program");
  const packages = ["-package-db", join(databases, readdirSync(databases)[0]), "-package", "holdfast"];
  runTool("ghc", ["-v0", "-O", "-rtsopts", ...packages, ...flags, "-outputdir", directory, source, "-o", output], {
    cwd: root,
  });
  return output;
}
