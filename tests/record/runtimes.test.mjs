// What differs between versions of OCaml's runtime, and what happens on one that holdfast does not know.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { holdfastJson } from "../support/command.mjs";
import { compile, compilers, root, runTool, temporaryDirectory } from "../support/ocaml.mjs";
import {
  assertOneMessage,
  assertSampled,
  bytesOf,
  info,
  MB,
  record,
  recorded,
  runAlone,
  top,
} from "./recording/support.mjs";

const KEEPER = `
  let kept = ref []
  let[@inline never] keep () = kept := Array.make 96 0 :: !kept
  let () = for _ = 1 to 10_000 do keep () done; print_string Sys.ocaml_version`;

const MAPPER = `
  let[@inline never] map path =
    let file = Unix.openfile path [ O_RDWR; O_CREAT ] 0o600 in
    Unix.map_file file Bigarray.char Bigarray.c_layout true [| 50_000_000 |]
  let mapped = map "mapped"`;

const COUNTER = `
  let samples = ref 0
  let count _ = incr samples; None
  let start () =
    ignore (Gc.Memprof.start ~sampling_rate:1e-2 { Gc.Memprof.null_tracker with alloc_minor = count })
  let churn () = for _ = 1 to 100_000 do ignore (Sys.opaque_identity (Array.make 9 0)) done`;

const where = (compiler) => compiler.run("ocamlopt", ["-where"]).trim();

/** The program of KEEPER, with a library that was compiled as if its OCaml had this version. */
function linkedAs(compiler, version) {
  const [major, minor] = version.split(".").map(Number);
  const values = { "": major * 10000 + minor * 100, _MINOR: minor, _STRING: `"${version}"` };
  const header = Object.entries(values).map(
    ([suffix, value]) => `#undef OCAML_VERSION${suffix}\n#define OCAML_VERSION${suffix} ${value}\n`,
  );
  const headers = temporaryDirectory();
  mkdirSync(join(headers, "caml"));
  const original = `#pragma once\n#include "${where(compiler)}/caml/version.h"\n`;
  writeFileSync(join(headers, "caml/version.h"), original + header.join(""));

  // These two files are the only ones that read the version. Linked first, they replace the library's own.
  const objects = ["compiled_layout", "library_host"].flatMap((name) => {
    const includes = [headers, join(root, "lib"), join(root, "recorder")].flatMap((path) => ["-ccopt", `-I${path}`]);
    compiler.run("ocamlopt", [...includes, "-c", join(root, `recorder/ocaml/${name}.c`)], { cwd: headers });
    return ["-ccopt", join(headers, `${name}.o`)];
  });
  return compile(compiler, { sources: { "keeper.ml": KEEPER }, packages: ["holdfast"], flags: objects });
}

/** Changes the version that an executable states to another of the same length. */
function restate(program, from, to) {
  const bytes = readFileSync(program, "latin1");
  assert.ok(bytes.includes(`${from}\0`) && from.length === to.length);
  writeFileSync(program, bytes.replaceAll(`${from}\0`, `${to}\0`), "latin1");
}

const CONSTRUCTORS = { phase: "runtime_phase", counter: "runtime_counter", lifecycle: "lifecycle" };

/** The names that Runtime_events gives to one kind of event, and those that holdfast gives. */
function eventNames(compiler, kind) {
  const type = CONSTRUCTORS[kind];
  const signature = readFileSync(join(where(compiler), "runtime_events/runtime_events.mli"), "utf8");
  const definition = signature
    .replace(/\(\*.*?\*\)/gs, "")
    .match(new RegExp(`type ${type} =(.*?)\\n(type|val|module)`, "s"));
  const count = definition[1].match(/\bEV_\w+/g).length;
  const printer = `let () = for n = 0 to ${count - 1} do print_endline (Runtime_events.${type}_name (Obj.magic n)) done`;
  const theirs = runTool(compile(compiler, { sources: { "names.ml": printer }, packages: ["runtime_events"] }), []);

  const cwd = temporaryDirectory();
  const version = kind === "phase" ? `${compiler.version.replace(".", "0")}, ` : "";
  writeFileSync(
    join(cwd, "names.c"),
    `#include <stdio.h>
     #include "formats/runtime_events/names.c"
     int main(void) { for (int n = 0; n < ${count}; n++) printf("%s\\n", hf_runtime_${kind}_name(${version}n) ?: "?"); }`,
  );
  runTool("cc", [`-I${root}/lib`, `-I${root}/src`, "names.c"], { cwd });
  return { theirs, ours: runTool(join(cwd, "a.out"), []) };
}

for (const compiler of compilers) {
  describe(`OCaml ${compiler.name}`, () => {
    test("a mapped file is never counted as heap", () => {
      const file = recorded([compile(compiler, { sources: { "mapper.ml": MAPPER }, packages: ["unix"] })]);
      for (const heap of ["minor", "major"]) assert.ok(top(file, "--heap", heap).total_bytes < MB, heap);
      // Earlier versions do not report it to Memprof.
      const outside = top(file, "--heap", "external", "--focus", "Mapper.map").total_bytes;
      assertSampled(outside, compiler.isAtLeast("5.4") ? 50 * MB : 0);
      const [row] = holdfastJson(["heap", file]).outside;
      assert.deepEqual([row.roots[0].name.slice(0, 6), row.outside_bytes], ["Mapper", 50 * MB]);
    });

    test("the library leaves a profile that the program has started running", () => {
      const source = `${COUNTER}
        let () = start (); Holdfast.start "late.holdfast"; samples := 0; churn (); print_int !samples`;
      const { stdout, stderr } = runAlone([
        compile(compiler, { sources: { "own.ml": source }, packages: ["holdfast"] }),
      ]);
      assertOneMessage(stderr, /using Gc\.Memprof itself/);
      assertSampled(Number(stdout) * 800, 8 * MB, 1e-2);
    });

    for (const packages of compiler.isAtLeast("5.5") ? [[], ["holdfast"]] : []) {
      test(`a program that asks whether Memprof is free gets it, ${packages.length ? "linked" : "preloaded"}`, () => {
        const source = `${COUNTER}
          let () = if not (Gc.Memprof.is_sampling ()) then start ()
          let () = churn (); Printf.printf "%b %b" (Gc.Memprof.is_sampling ()) (!samples > 5000)`;
        const { stdout, stderr } = record([compile(compiler, { sources: { "own.ml": source }, packages })]);
        assert.equal(stdout, "true true");
        assertOneMessage(stderr, /uses Gc\.Memprof itself/);
      });
    }

    test("a static executable that links the library has named snapshots, with sites and waiting threads", () => {
      const sources = ["examples/blocked_thread.ml"];
      const flags = ["-ccopt", "-static"];
      const program = compile(compiler, { sources, packages: ["holdfast"], threads: true, flags });
      assert.doesNotMatch(runTool("readelf", ["--program-headers", program]), /INTERP/);
      const file = recorded([program]);
      assert.equal(holdfastJson(["heap", file]).rows[0].roots[0].name, "Blocked_thread.upload");
      assert.match(holdfastJson(["heap", file, "--by", "site"]).rows[0].name, /Blocked_thread\.read_row/);
    });

    test("a newer version is refused by name, and the library then gives allocations and nothing unsafe", () => {
      const release = compiler.setting("version");
      const newer = `9${release.slice(1)}`;
      const unmodified = compile(compiler, { sources: { "keeper.ml": KEEPER } });
      restate(unmodified, release, newer);
      const refused = record([unmodified]);
      assert.deepEqual([refused.status, refused.stdout], [0, newer]);
      assertOneMessage(
        refused.stderr,
        new RegExp(`does not know OCaml ${newer}; .*link its library to get allocations`),
      );

      const { status, stderr, file } = record([linkedAs(compiler, `${release[0]}.99.0`)]);
      assert.equal(status, 0);
      assertOneMessage(stderr, /does not know the heap of OCaml \d\.99\.0; update holdfast/);
      assertSampled(bytesOf(top(file), "Keeper.keep"), 8 * MB);
      assert.deepEqual(info(file).snapshots, []);
    });

    test("the library refuses OxCaml by its name", () => {
      const { status, stderr } = record([linkedAs(compiler, `${compiler.version}.0+ox`)]);
      assert.equal(status, 0);
      assertOneMessage(stderr, /not recording: the program was built with OxCaml/);
    });

    for (const kind of compiler.hasDomains ? Object.keys(CONSTRUCTORS) : []) {
      test(`each ${kind} has the name that Runtime_events gives it`, () => {
        const { theirs, ours } = eventNames(compiler, kind);
        assert.deepEqual(ours.split("\n"), theirs.split("\n"));
      });
    }
  });
}
