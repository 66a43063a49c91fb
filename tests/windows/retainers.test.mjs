// Snapshots of Windows executables name what holds memory as those of Linux executables do.
import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";
import { holdfastJson } from "../support/command.mjs";
import { examples } from "../support/examples.mjs";
import { compile, compilerFor, temporaryDirectory } from "../support/ocaml.mjs";
import { sourceOf } from "../support/outside.mjs";
import {
  compileProbe,
  linuxHoldfast,
  recordOnWindows,
  WITHOUT_SYMBOLS,
  windowsCompilers,
} from "../support/windows.mjs";

const linked = (example, flags = []) => ({ ...example, packages: ["holdfast"], name: "example.exe", flags });

// Unlike the peak, this is the same moment in every run.
const AT_EXIT = ["--snapshot", "exit"];

// holdfast.exe reads both systems' recordings.
function retainerIn(file, example) {
  const heap = holdfastJson(["heap", file]);
  const { name, kind, percent } = example.outside ? heap.outside[0] : heap.rows[0];
  assert.ok(percent > 80, `${name} holds ${percent}%`);
  const { root } = holdfastJson(["why", file, example.site ?? name]).paths[0];
  return { name, kind, explainedBy: root.name, warnings: heap.warnings };
}

function recordOnLinux(program) {
  const file = join(temporaryDirectory(), "linux.holdfast");
  assert.equal(linuxHoldfast(["run", "-o", file, ...AT_EXIT, "--", program]).status, 0);
  return file;
}

// Every Windows process has shared system data at this address, so the loader has to put the image elsewhere. Wine
// will not move an executable, so the program is linked as a DLL.
const TAKEN_ADDRESS = "0x7ffe0000";
const AS_MOVED_DLL = ["-link", "-shared", "-link", `-Wl,--image-base=${TAKEN_ADDRESS}`].flatMap((flag) => [
  "-ccopt",
  flag,
]);

for (const compiler of windowsCompilers) {
  describe(`OCaml ${compiler.version}`, () => {
    for (const example of examples) {
      test(`the ${example.name} example has the same retainer as on Linux`, () => {
        const onWindows = retainerIn(recordOnWindows([compile(compiler, linked(example))], AT_EXIT).file, example);
        const onLinux = retainerIn(recordOnLinux(compile(compilerFor(compiler.version), linked(example))), example);
        assert.deepEqual(onWindows, onLinux);
        assert.equal(onWindows.kind, example.kind);
        assert.match(onWindows.name, example.root);
      });
    }

    test("an image that is not at its preferred base has the same names", () => {
      const host = compileProbe("load_dll");
      for (const example of examples.filter(({ name }) => name === "leak" || name === "finaliser")) {
        const sources = ["tests/windows/programs/dll_entry.c", ...example.sources];
        const { file, stdout } = recordOnWindows([host, compile(compiler, linked({ sources }, AS_MOVED_DLL))], AT_EXIT);
        const base = BigInt(`0x${stdout.match(/^[0-9a-f]{16}\b/im)[0]}`);
        assert.notEqual(base, BigInt(TAKEN_ADDRESS));
        assert.match(retainerIn(file, example).name, example.root);
      }
    });

    test("an executable without symbols names its globals and closures all the same", () => {
      const names = (program) => {
        const { file, stderr } = recordOnWindows([program], AT_EXIT);
        assert.doesNotMatch(stderr, /stripped/);
        const rows = (by) => holdfastJson(["heap", file, "--by", by, "--limit", "all"]).rows;
        const own = (by) => rows(by).filter(({ name }) => /^(closure )?(Store|Jobs)\b/.test(name));
        return ["root", "type"].map((by) => own(by).map(({ name, bytes }) => `${name} ${bytes}`));
      };
      const sources = {
        ...Object.fromEntries(["store.mli", "store.ml"].map((name) => [name, sourceOf(name, "names")])),
        "jobs.ml":
          "let pending = List.init 100 (fun n -> Sys.opaque_identity (fun () -> [ n ]))\nlet () = Store.fill ()",
      };
      const program = { sources, packages: ["holdfast"] };
      const expected = names(compile(compiler, program));
      assert.match(expected.join(), /Store\.table.*closure Jobs\.pending/s);
      for (const [way, flags] of Object.entries(WITHOUT_SYMBOLS)) {
        assert.deepEqual(names(compile(compiler, { ...program, flags })), expected, way);
      }
    });
  });
}
