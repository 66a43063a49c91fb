// Someone who installs holdfast: not root, with a new home and environment, and no way to install system packages.
import { chmodSync, copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { root, runTool, temporaryDirectory } from "../support/ocaml.mjs";

const NOBODY = 65534;
const identity = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
const cache = process.env.HOLDFAST_CACHE || join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "holdfast");

export const version = readFileSync(join(root, "CMakeLists.txt"), "utf8").match(/holdfast VERSION (\S+)/)[1];

/** Of examples/leak.ml: the table, its array, and for each of 90,000 sessions a bucket, a record and two strings. */
export const LEAKED_BLOCKS = 2 + 4 * 90_000;

export class User {
  home = temporaryDirectory();

  /** The caches of ccache and npm are kept from one run to the next, under `name`. */
  constructor(name) {
    const kept = join(cache, `install-${name}`);
    this.cache = join(this.home, ".cache");
    mkdirSync(kept, { recursive: true });
    runTool("cp", ["-R", kept, this.cache]);
    process.prependListener("exit", () =>
      runTool("flock", [`${kept}.lock`, "sh", "-c", 'rm -r "$1" && cp -R "$0" "$1"', this.cache, kept]),
    );

    chmodSync(dirname(this.home), 0o755);
    this.env = { HOME: this.home, LANG: "C.UTF-8", PATH: this.pathWithout(), CCACHE_MAXSIZE: "30M" };
    this.takeOver(this.home);
  }

  /** Hands a file or directory that the test made to the user. */
  takeOver(path) {
    if (identity.uid) runTool("chown", ["-Rh", `${NOBODY}:${NOBODY}`, path]);
  }

  /** A new directory, which is the user's. */
  directory(name) {
    this.run("mkdir", ["-p", name]);
    return join(this.home, name);
  }

  /** A directory of links to the files of `directories`, less those named. */
  linksWithout(directories, hidden) {
    const links = temporaryDirectory();
    const seen = new Set(hidden);
    for (const directory of directories.filter((candidate) => existsSync(candidate))) {
      for (const name of readdirSync(directory).filter((candidate) => !seen.has(candidate))) {
        symlinkSync(join(directory, name), join(links, name));
        seen.add(name);
      }
    }
    chmodSync(links, 0o755);
    return links;
  }

  pathWithout(...programs) {
    return this.linksWithout(["/usr/bin", dirname(process.execPath)], ["sudo", "apt-get", "holdfast", ...programs]);
  }

  /** As runTool, but `options.env` adds to the environment. */
  run(command, args, options = {}) {
    return runTool(command, args, { cwd: this.home, ...options, ...identity, env: { ...this.env, ...options.env } });
  }

  /** The URL of a new git repository that holds the checkout as it is now, committed or not. */
  publishCheckout() {
    const repository = join(this.home, "published");
    const git = (...args) => runTool("git", ["-C", repository, ...args]);
    // It has a work tree, from which opam reads a package's description if the URL is local.
    runTool("git", ["init", "--initial-branch=main", repository]);
    git(`--work-tree=${root}`, "add", "--all");
    git("-c", "user.name=test", "-c", "user.email=", "commit", "--no-gpg-sign", "--message=test");
    git("reset", "--hard");
    this.takeOver(repository);
    return `file://${repository}`;
  }

  /** Copies a file of the checkout, which the user may be unable to read, to `path` in the home. */
  receive(source, path) {
    this.directory(dirname(path));
    copyFileSync(join(root, source), join(this.home, path));
    this.takeOver(join(this.home, path));
  }
}
