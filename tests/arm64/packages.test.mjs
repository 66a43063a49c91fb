// The packages of `make package-arm64` record and report where they are unpacked.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { LEAKED_BLOCKS, version } from "../install/user.mjs";
import { compile, root, runProgram, runTool, temporaryDirectory } from "../support/ocaml.mjs";
import { compiler } from "./machine.mjs";

const packaged = (name) => join(root, "build/packages", name);

function assertWorks(prefix) {
  const cwd = temporaryDirectory();
  const holdfast = (...args) => runProgram(join(prefix, "bin/holdfast"), args, { cwd });
  const program = compile(compiler, { sources: ["examples/leak.ml"], name: "leak" });
  const flags = ["--cpu", "--native", "--names", "off", "--snapshot", "exit"];
  assert.equal(holdfast("run", "-q", ...flags, "--", program), "served 100000 visitors\n");
  const [leak] = JSON.parse(holdfast("heap", "leak.holdfast", "--json")).rows;
  assert.deepEqual([leak.kind, leak.name, leak.blocks], ["global", "Leak.sessions", LEAKED_BLOCKS]);
  const { cpu, warnings } = JSON.parse(holdfast("info", "leak.holdfast", "--json"));
  assert.ok(cpu.samples > 0, warnings.join());
}

test("the tarball", () => {
  const name = `holdfast-${version}-linux-aarch64`;
  const cwd = temporaryDirectory();
  runTool("tar", ["xf", packaged(`${name}.tar.gz`)], { cwd });
  assertWorks(join(cwd, name));
});

test("the .deb", () => {
  const deb = packaged(`holdfast_${version}_arm64.deb`);
  assert.match(runTool("dpkg-deb", ["--field", deb, "Architecture", "Depends"]), /arm64\n.*libmicrohttpd12/);
  const system = temporaryDirectory();
  runTool("dpkg-deb", ["--extract", deb, system]);
  assertWorks(join(system, "usr"));
});
