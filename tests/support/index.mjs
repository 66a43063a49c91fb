// An index of a test's own, which even the smallest snapshot gets.
import assert from "node:assert/strict";
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { holdfast } from "./command.mjs";
import { temporaryDirectory } from "./files.mjs";

/** All that a command says. */
export function outcome(args, env) {
  const { status, stdout, stderr } = holdfast(args, { env });
  return { status, stdout, stderr };
}

export class Index {
  cache = temporaryDirectory();
  directory = join(this.cache, "holdfast/index");

  constructor(env = {}) {
    this.env = { XDG_CACHE_HOME: this.cache, HOLDFAST_INDEX: "", HOLDFAST_INDEX_BLOCKS: "0", ...env };
  }

  get files() {
    return existsSync(this.directory) ? readdirSync(this.directory).map((name) => join(this.directory, name)) : [];
  }

  get bytes() {
    return this.files.reduce((sum, file) => sum + statSync(file).size, 0);
  }

  /** It changes whenever a file is written, so it shows whether a question computed anything anew. */
  get state() {
    return this.files.map((file) => `${file} ${statSync(file).ino} ${statSync(file).birthtimeMs}`).sort();
  }

  /** Asserts that the command says the same with this index as with none, and gives that. */
  ask(args, expected = outcome(args)) {
    assert.deepEqual(outcome(args, this.env), expected, `holdfast ${args.join(" ")}`);
    return expected;
  }

  /** The same twice, and the second time nothing may be computed. */
  askTwice(args) {
    const expected = this.ask(args);
    const { state } = this;
    this.ask(args, expected);
    assert.deepEqual(this.state, state, `holdfast ${args.join(" ")} wrote to the index again`);
    return expected;
  }
}

/** Every kind of question about a snapshot. `owner` is one of its owners, and `pattern` matches some of its blocks. */
export function heapQuestions(file, { owner, pattern }) {
  const all = ["--limit", "all", "--json"];
  return [
    ["heap", file],
    ["explain", file],
    ...["root", "owner", "type", "site", "ref"].map((by) => ["heap", file, "--by", by, ...all]),
    ["heap", file, "--under", owner, "--by", "type", "--size", "24..", ...all],
    ["heap", file, "--by", "owner", "--demote", owner.replace(/\W/g, "."), ...all],
    ["heap", file, "--tree", ...all],
    ["heap", file, "--tree", "--by", "root", ...all],
    ["heap", file, file, "--by", "owner", ...all],
    ["why", file, pattern, "--json"],
    ["why", file, `owner:${owner}`, "--json"],
    ["heap/holders", file, pattern],
    ["heap/selection", file, "--node", "2"],
    ["heap/flame", file],
    ["inspect", file, owner, "--json"],
    ["waste", file, "--json"],
    ["query", file, "SELECT * FROM blocks ORDER BY retained_bytes DESC, id LIMIT 200", "--json"],
    ["diff", file, file, "--by", "owner", "--json"],
    ["check", file, "--max-owned", `owner:${owner}=1GB`],
    ["export", file, "--to", "heapsnapshot", "-o", "-"],
  ];
}
