// A command for Linux in which the files that decide what to do on macOS are compiled as they are there.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { root, temporaryDirectory } from "../support/files.mjs";
import { linkMacho } from "../support/macho.mjs";
import { runTool } from "../support/ocaml.mjs";

const cwd = temporaryDirectory();
const holdfast = join(cwd, "holdfast");
const captures = "launch/posix/launch launch/posix/preload launch/macos/silence attach/attach attach/places".split(" ");
const sources = ["src/cli/main.c", ...captures.map((name) => `src/capture/${name}.c`)];
const packages = ["zlib", "libzstd", "jansson", "libpcre2-8", "libmicrohttpd", "sqlite3", "libutf8proc"];
const libraries = [...runTool("pkg-config", ["--libs", ...packages]).match(/\S+/g), "-lpthread", "-ldl", "-lm"];
const flags = ["-D__APPLE__", "-U__linux__", "-D_GNU_SOURCE", '-DHF_VERSION="0"', "-Ilib", "-Isrc"];
runTool("cc", [...flags, ...sources, "build/linux/libholdfast_core.a", ...libraries, "-o", holdfast], { cwd: root });

const complaint = (...args) => spawnSync(holdfast, args, { cwd, encoding: "utf8" }).stderr;

test("what macOS lacks is refused with the way out", () => {
  const stranger = spawn("sleep", ["600"]);
  const ofStranger = complaint("snapshot", "--pid", `${stranger.pid}`, "-o", "pid.holdfast");
  stranger.kill();
  assert.match(ofStranger, /need Linux.*link the holdfast library/);
  assert.match(complaint("snapshot", "--core", holdfast, "--exe", holdfast, "-o", "core.holdfast"), /need Linux/);
  assert.match(complaint("places", holdfast), /a snapshot at a line needs Linux.*Holdfast\.snapshot/);
  assert.match(complaint("run", "--", "true"), /macOS records only programs that link the holdfast library/);
});

test("a program that links the library is not told to link it", () => {
  const processor = process.arch === "arm64" ? "arm64" : "x86_64";
  const linked = linkMacho(processor, "int hf_monotonic_ns(void) { return 0; } int main(void) { return 0; }");
  const unlinked = linkMacho(processor, "int main(void) { return 0; }");
  // Linux hands a file that it cannot run to the shell, which gives up on one that is not text.
  assert.match(complaint("run", "--", linked), /it links the holdfast library, but that did not start/);
  assert.match(complaint("run", "--", unlinked), /macOS records only programs that link/);
});

writeFileSync(
  join(cwd, "signals.mjs"),
  `for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => console.log(name));
   process.on("SIGUSR2", () => setImmediate(() => process.exit(7)));
   setTimeout(() => {}, 120000);
   console.log("under " + process.ppid);`,
);

async function started(command, args) {
  const child = spawn(command, args, { cwd, detached: true, stdio: ["pipe", "pipe", "ignore"] });
  const closed = once(child, "close");
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const line = async () => (await lines.next()).value;
  return { child, closed, line, pid: Number((await line()).match(/\d+/)[0]) };
}

test("signals that are sent to run reach the program", async () => {
  const { closed, line, pid } = await started(holdfast, ["run", "--", process.execPath, "signals.mjs"]);
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.kill(pid, name);
    assert.equal(await line(), name);
  }
  process.kill(pid, "SIGUSR2");
  assert.deepEqual(await closed, [7, null]);
});

test("Ctrl-C reaches it once", async () => {
  const command = `exec ./holdfast run -- '${process.execPath}' signals.mjs 2>/dev/null`;
  const { child, closed, line, pid } = await started("script", ["-qec", command, "/dev/null"]);
  child.stdin.write("\x03");
  assert.match(await line(), /SIGINT/);
  process.kill(pid, "SIGTERM");
  assert.equal(await line(), "SIGTERM");
  process.kill(pid, "SIGUSR2");
  assert.deepEqual(await closed, [7, null]);
});
