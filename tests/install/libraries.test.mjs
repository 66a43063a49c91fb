// The opam and cabal packages, installed from a git URL by tools that know of no package server.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { holdfastJson } from "../support/command.mjs";
import { root, runTool } from "../support/ocaml.mjs";
import { installBuild } from "./declared.mjs";
import { LEAKED_BLOCKS, User, version } from "./user.mjs";

const user = new User("libraries");
const url = user.publishCheckout();
const command = join(installBuild(), "bin/holdfast");
user.takeOver(join(command, "../../.."));
const opamFiles = ["holdfast.opam", "opam/holdfast-lwt.opam"];
Object.assign(user.env, { PATH: `/usr/lib/ccache:${user.env.PATH}`, CCACHE_BASEDIR: user.home, CCACHE_NOHASHDIR: "1" });

function write(path, text) {
  mkdirSync(dirname(join(user.home, path)), { recursive: true });
  writeFileSync(join(user.home, path), text);
  user.takeOver(join(user.home, path.split("/")[0]));
}

/** A switch whose repository only says which OCaml, dune, Lwt and ppxlib the system has. */
function createSwitch() {
  const ofLibrary = (name) => user.run("ocamlfind", ["query", "-format", "%v", name]);
  const versions = {
    ocaml: user.run("ocamlopt", ["-version"]),
    dune: user.run("dune", ["--version"]),
    lwt: ofLibrary("lwt"),
    ppxlib: ofLibrary("ppxlib"),
  };
  write("repository/repo", 'opam-version: "2.0"\n');
  for (const [name, installed] of Object.entries(versions)) {
    write(`repository/packages/${name}/${name}.${installed.trim()}/opam`, 'opam-version: "2.0"\n');
  }
  user.run("opam", ["init", "--bare", "--no-setup", "--disable-sandboxing", "system", "./repository"]);
  user.run("opam", ["switch", "create", "test", "--empty"]);
  return user.run("opam", ["var", "prefix"]).trim();
}

const finding = (prefix) => ({ OCAMLPATH: `${prefix}/lib`, PATH: `${prefix}/bin:${user.env.PATH}` });

function assertLibrariesWork(prefix) {
  const env = finding(prefix);
  const found = user.run("node", ["published/tests/install/linked_leak.mjs", command], { env });
  assert.equal(found, `Leak.sessions holds ${LEAKED_BLOCKS} blocks\n`);

  write("promises/dune-project", "(lang dune 2.9)\n");
  write("promises/dune", "(executable (name main) (libraries lwt) (instrumentation (backend holdfast.lwt)))\n");
  write("promises/main.ml", "let () = for _ = 1 to 7 do ignore (Lwt.wait ()) done\n");
  const cwd = join(user.home, "promises");
  user.run("dune", ["build", "--instrument-with", "holdfast.lwt", "./main.exe"], { cwd, env });
  user.run(command, ["run", "--timeline", "--", "_build/default/main.exe"], { cwd });
  assert.equal(holdfastJson(["info", "main.holdfast"], { cwd }).timeline.unresolved, 7);
  user.run("rm", ["-r", cwd]);
}

test("every package has the command's version", () => {
  for (const file of [...opamFiles, "recorder/ghc/holdfast.cabal"]) {
    assert.equal(readFileSync(join(root, file), "utf8").match(/^version: +"?([\d.]+)/m)[1], version, file);
  }
});

test("opam lint and cabal check pass", () => {
  // 35 and 36 ask for the addresses of a home page and a bug tracker, which the project does not have.
  for (const file of opamFiles) {
    assert.match(runTool("opam", ["lint", "--warnings=-35-36", file], { cwd: root }), /: Passed\.\n$/);
  }
  assert.match(runTool("cabal", ["check"], { cwd: join(root, "recorder/ghc") }), /^No errors or warnings/);
});

test("opam installs the libraries and the reader of types", () => {
  const prefix = createSwitch();
  for (const name of ["holdfast", "holdfast-lwt"]) {
    user.run("opam", ["pin", "add", "--yes", name, `git+${url}`], { env: finding(prefix) });
  }
  assertLibrariesWork(prefix);
});

test("so does make install-ocaml", () => {
  user.run("git", ["clone", "--quiet", url, "clone"]);
  user.run("make", ["-C", "clone", "install-ocaml", "PREFIX=~/my libraries"]);
  user.run("rm", ["-rf", "clone"]);
  assertLibrariesWork(join(user.home, "my libraries"));
});

test("cabal builds a program with the package, and its leak is found", () => {
  const source = `source-repository-package\n  type: git\n  location: ${url}\n  subdir: recorder/ghc\n`;
  user.receive("examples/haskell/StableLeak.hs", "haskell/StableLeak.hs");
  user.receive("examples/haskell/holdfast-examples.cabal", "haskell/holdfast-examples.cabal");
  write("haskell/cabal.project", `packages: .\nactive-repositories: :none\n${source}`);
  write(".cabal/config", "");
  const cwd = join(user.home, "haskell");
  user.run("cabal", ["run", "--offline", "stable-leak"], {
    cwd,
    env: { HOLDFAST: "leak.holdfast", HOLDFAST_SNAPSHOT: "exit" },
  });
  const [leak] = holdfastJson(["heap", "leak.holdfast", "--by", "ref"], { cwd }).rows;
  assert.deepEqual([leak.cells, leak.root.kind], [10_000, "stable-ptr"]);
});
