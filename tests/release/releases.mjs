// The releases that today's build must agree with. To add one, add its commit here.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { root } from "../support/files.mjs";
import { runTool } from "../support/ocaml.mjs";

export const digest = (data) => createHash("sha256").update(data).digest("hex");

class Release {
  #directory;
  #recordings;

  /** `routes` says where its sources declare the server's routes: a folder, and a pattern that captures a path. */
  constructor(commit, routes) {
    this.commit = commit;
    this.routes = routes;
  }

  /** Its sources, with its build in build/linux. */
  get directory() {
    this.#directory ??= runTool(join(root, "scripts/build-release"), [this.commit]).trim();
    return this.#directory;
  }

  get binary() {
    return join(this.directory, "build/linux/holdfast");
  }

  /** The folder of what its recorders made, with the recorded programs in programs/. */
  get recordings() {
    this.#recordings ??= runTool(join(root, "tests/release/record"), [this.commit]).trim();
    return this.#recordings;
  }

  get routePaths() {
    const folder = join(this.directory, this.routes.folder);
    const sources = readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
    return sources.flatMap((source) => [...source.matchAll(this.routes.pattern)].map((match) => match[1]));
  }

  /** What `compute` gives, which runs once per machine for each `key`. Both are JSON. */
  async remembered(key, compute) {
    const folder = join(this.directory, "answers");
    const path = join(folder, digest(JSON.stringify(key)));
    if (!existsSync(path)) {
      mkdirSync(folder, { recursive: true });
      writeFileSync(`${path}.${process.pid}`, gzipSync(JSON.stringify(await compute()), { level: 1 }));
      renameSync(`${path}.${process.pid}`, path);
    }
    return JSON.parse(gunzipSync(readFileSync(path)));
  }
}

export const releases = [new Release("6fedd8f", { folder: "src/server/routes", pattern: /^ {4}\{"([a-z/]+)", /gm })];
