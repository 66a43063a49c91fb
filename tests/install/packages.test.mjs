// A user clones the repository and makes the packages. Each way to install must then find the example's leak.
import assert from "node:assert/strict";
import { copyFileSync, existsSync, readdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { root, runTool, temporaryDirectory } from "../support/ocaml.mjs";
import { LEAKED_BLOCKS, User, version } from "./user.mjs";

const user = new User("packages");
const clone = join(user.home, "clone");
const packaged = (name) => join(user.home, "packages", name);
const deb = packaged(`holdfast_${version}_${runTool("dpkg", ["--print-architecture"]).trim()}.deb`);

/** Fills the user's npm cache, and gives the settings with which npm needs nothing else. */
function npmOffline() {
  const cwd = temporaryDirectory();
  for (const name of ["package.json", "package-lock.json", ".npmrc"]) {
    copyFileSync(join(root, name), join(cwd, name));
  }
  const cache = join(user.cache, "npm");
  runTool("npm", ["ci", "--omit=dev", "--ignore-scripts", "--prefer-offline", "--logs-max=0", "--cache", cache], {
    cwd,
  });
  user.takeOver(cache);
  const registry = runTool("npm", ["config", "get", "registry"]).trim();
  return {
    npm_config_cache: cache,
    npm_config_registry: registry,
    npm_config_offline: "true",
    npm_config_logs_max: "0",
  };
}

/** The npm packages from which esbuild says that it took code. */
function bundledPackages() {
  const output = temporaryDirectory();
  const flags = [
    "--bundle",
    "--jsx=automatic",
    "--jsx-import-source=preact",
    `--outdir=${output}`,
    `--metafile=${output}/meta`,
  ];
  runTool(join(root, "node_modules/.bin/esbuild"), ["web/src/main.tsx", ...flags], { cwd: root });
  const inputs = Object.keys(JSON.parse(readFileSync(join(output, "meta"), "utf8")).inputs);
  return new Set(inputs.flatMap((path) => path.match(/(?<=node_modules\/)[^/]+/) ?? []));
}

function assertDocumented(prefix, libraries = []) {
  const documents = join(prefix, "share/doc/holdfast");
  const bundled = bundledPackages();
  assert.ok(bundled.has("preact"));
  for (const name of [...bundled, ...libraries]) {
    assert.match(readFileSync(join(documents, "notices", `${name}.txt`), "utf8"), /copyright/i, name);
  }
  assert.match(readFileSync(join(documents, "LICENSE"), "utf8"), /^MIT License/);
  assert.ok(existsSync(join(documents, "docs/tutorial.md")));
  assert.match(user.run("man", ["-M", join(prefix, "share/man"), "holdfast"]), /holdfast run/);
}

function assertWorks(prefix) {
  const cwd = user.run("mktemp", ["-d", "-p", user.home]).trim();
  const holdfast = (...args) => user.run(join(prefix, "bin/holdfast"), args, { cwd });
  assert.equal(holdfast("--version"), `holdfast ${version}\n`);
  assert.equal(holdfast("run", "--cpu", "--snapshot", "exit", "--", "../example/leak"), "served 100000 visitors\n");
  const [leak] = JSON.parse(holdfast("heap", "leak.holdfast", "--json")).rows;
  assert.deepEqual([leak.kind, leak.name, leak.blocks], ["global", "Leak.sessions", LEAKED_BLOCKS]);
  assert.match(holdfast("why", "leak.holdfast", "Leak.login"), /Leak\.sessions/);
  assert.ok(JSON.parse(holdfast("info", "leak.holdfast", "--json")).cpu.samples > 0);

  const page = holdfast("export", "leak.holdfast", "--to", "html", "-o", "-");
  assert.ok(page.includes(readFileSync(join(root, "build/linux/viewer/viewer.js"), "utf8")));
}

before(() => {
  assert.notEqual(user.run("id", ["-u"]), "0\n");
  user.receive("examples/leak.ml", "example/leak.ml");
  user.run("ocamlopt", ["-g", "leak.ml", "-o", "leak"], { cwd: join(user.home, "example") });

  user.run("git", ["clone", "--quiet", user.publishCheckout(), clone]);
  writeFileSync(join(clone, "private-notes.txt"), "");
  user.run("make", ["install", "package", "PREFIX=~/from clone"], { cwd: clone, env: npmOffline() });
  user.run("mv", [join(clone, "build/packages"), user.home]);
  user.run("rm", ["-rf", clone]);
});

test("what a clone installs works once the clone is gone and the prefix is moved", () => {
  user.run("mv", ["from clone", "moved: here"]);
  assertWorks(join(user.home, "moved: here"));
  user.run("mv", ["moved: here", "moved"]);
  assertDocumented(join(user.home, "moved"));
});

test("the tarball works where it is unpacked, with its own libraries", () => {
  const name = `holdfast-${version}-linux-${runTool("uname", ["-m"]).trim()}`;
  user.run("tar", ["xf", packaged(`${name}.tar.gz`)]);
  const prefix = join(user.home, name);
  assertWorks(prefix);

  const command = join(prefix, "bin/holdfast");
  const needed = runTool("objdump", ["--private-headers", command]).match(/(?<=NEEDED +)\S+/g);
  const libraries = needed.filter((soname) => !/^lib[cm]\.so/.test(soname));
  const loaded = new Map([...user.run("ldd", [command]).matchAll(/(\S+) => (\S+)/g)].map((match) => match.slice(1)));
  assert.ok(libraries.includes("libmicrohttpd.so.12"));
  for (const soname of libraries) {
    assert.equal(realpathSync(loaded.get(soname)), join(prefix, "lib/holdfast", soname));
  }
  assertDocumented(
    prefix,
    libraries.map((soname) => soname.split(".")[0]),
  );
  assert.ok(existsSync(join(prefix, "share/doc/holdfast/notices/common-licenses/LGPL-2.1")));
});

test("dpkg installs and removes the .deb, in a root of the user's own", () => {
  const system = user.directory("system");
  // That root has no libraries, so the machine's database answers for the dependencies.
  const depends = runTool("dpkg-deb", ["--field", deb, "Depends"]).trim();
  assert.match(depends, /libmicrohttpd12/);
  user.run("dpkg-checkbuilddeps", ["-I", "-d", depends, "/dev/null"]);

  const options = [`--root=${system}`, "--log=/dev/null", "--force-not-root,depends,bad-path"];
  user.run("dpkg", [...options, "--install", deb]);
  assertWorks(join(system, "usr"));
  assertDocumented(join(system, "usr"));
  assert.ok(existsSync(join(system, "usr/share/zsh/vendor-completions/_holdfast")));

  user.run("dpkg", [...options, "--purge", "holdfast"]);
  assert.deepEqual(readdirSync(system), ["var"]);
});

test("lintian has no warning about the .deb", () => {
  assert.equal(user.run("lintian", ["--fail-on", "error,warning", deb]), "");
});

test("the source archive builds without Node or the tests' libraries, and holds no stray file", () => {
  const name = `holdfast-${version}-source`;
  user.run("tar", ["xf", packaged(`${name}.tar.gz`)]);
  const cwd = join(user.home, name);
  const files = user.run("find", ["!", "-type", "d", "!", "-path", "./web/dist/*", "-printf", "%P\n"], { cwd });
  const tracked = user.run("git", ["-C", "published", "ls-files"]);
  assert.deepEqual(files.split("\n").sort(), tracked.split("\n").sort());

  const descriptions = runTool("pkg-config", ["--variable=pc_path", "pkg-config"]).trim().split(":");
  const env = {
    PATH: user.pathWithout("node", "nodejs", "npm", "npx", "esbuild", "git"),
    PKG_CONFIG_LIBDIR: user.linksWithout(descriptions, ["cmocka.pc"]),
  };
  assert.throws(() => user.run("sh", ["-c", "command -v node || command -v npm || pkg-config cmocka"], { env }));
  user.run("make", ["install", "PREFIX=/opt/holdfast", `DESTDIR=${user.home}/staged`], { cwd, env });
  user.run("rm", ["-r", cwd]);
  assertWorks(join(user.home, "staged/opt/holdfast"));
  assertDocumented(join(user.home, "staged/opt/holdfast"));
});
