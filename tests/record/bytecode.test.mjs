// Bytecode: unmodified programs record, and snapshots give the answers of native code.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { holdfast, holdfastJson, spawnHoldfast } from "../support/command.mjs";
import { examples } from "../support/examples.mjs";
import { compile, compilers, placeSources, temporaryDirectory } from "../support/ocaml.mjs";
import {
  assertHolders,
  assertTotals,
  BINDINGS,
  bindingSources,
  heap,
  holderOf,
  link,
  sourceOf,
} from "./bytecode/support.mjs";
import { assertOneMessage, bytesOf, info, record, top } from "./recording/support.mjs";

const ofSnapshots = (name) => sourceOf(`tests/record/snapshots/${name}`);
const UNNAMED = ["--names", "off"];
const AT_EXIT = ["--snapshot", "exit"];

function recordWith(compiler, commandLine, flags, options) {
  const result = record(commandLine, flags, { env: compiler.env, ...options });
  assert.deepEqual([result.status, result.stderr], [0, ""]);
  return result;
}

// The peak is over before the end, where there is garbage, and a finaliser that has not run.
const PHASES = `
  let kept = Array.make 500_000 0
  let spike () = Array.make 4_000_000 0
  let hold () =
    let large = spike () in
    for _ = 1 to 3 do ignore (Sys.opaque_identity (List.init 20_000 succ)); Gc.major () done;
    Array.length large
  let litter () = Gc.finalise (fun _ -> print_endline "finalised") (ref (Bytes.length (Bytes.create 800_000)))
  let () = print_int (hold ()); Gc.compact (); litter (); print_newline ()`;

for (const compiler of compilers) {
  describe(`bytecode of OCaml ${compiler.version}`, () => {
    for (const example of examples) {
      test(`the ${example.name} example has the owner and the site of native code`, () => {
        const [native, bytecode] = [false, true].map((bytecode) => {
          const { file } = recordWith(compiler, [compile(compiler, { ...example, bytecode })], UNNAMED);
          const [owner] = holdfastJson(["explain", file])[example.outside ? "outside" : "owners"];
          const [site] = heap(file, "--by", "site").rows;
          // Native code has only a symbol for a function that makes no call, which lacks the function around it.
          const name = owner.roots[0].name.replace(".connect.", ".");
          return { name, kind: owner.kind, site: example.site && site.name };
        });
        assert.deepEqual(bytecode, native);
        assert.match(bytecode.name, example.root);
        assert.ok(!example.site || bytecode.site.includes(example.site), bytecode.site);
      });
    }

    const sources = { "phases.ml": PHASES };
    const ways = {
      "by its first line": () => [link(compiler, sources, ["-g"])],
      "under ocamlrun": () => [compiler.tool("ocamlrun"), link(compiler, sources, ["-g"])],
      "with -custom": () => [link(compiler, sources, ["-g", "-custom"])],
    };
    for (const [way, build] of Object.entries(ways)) {
      test(`${way}: sites, the peak, and the collection at exit`, () => {
        const commandLine = build();
        const { file, stdout } = recordWith(compiler, commandLine, [...UNNAMED, "--rate", "1e-3", "--seed", "1"]);
        assert.equal(stdout, "4000000\n");
        const { processes, warnings } = info(file);
        assert.deepEqual([processes[0].executable, warnings], [commandLine.at(-1), []]);
        assert.match(processes[0].runtime, /\(bytecode\)$/);
        assertHolders(heap(file).rows, { 500: "global Phases.kept" });
        holderOf(heap(file).rows, 4000);
        assert.equal(top(file, "--at", "peak").rows[0].name, "Phases.spike");
        assert.ok(bytesOf(top(file), "Phases.litter") > 0);
        const large = top(file, "--at", "end", "--size", "100kB..").rows;
        assert.deepEqual(
          large.map((row) => [row.name, row.file, row.line]),
          [["Phases.kept", "phases.ml", 2]],
        );
      });
    }

    for (const [flag, reason] of [
      [[], /link the bytecode with -g/],
      [["-output-complete-exe"], /keeps no debug events/],
    ]) {
      test(`without debug events it says what is missing, and build files name what is exported: ${flag}`, () => {
        const program = link(compiler, bindingSources("exit 0"), [...flag, "-bin-annot"]);
        const answerWith = (flags) =>
          heap(record([program], [...AT_EXIT, ...flags], { env: compiler.envWithTypeReader }).file);
        const { rows, warnings } = answerWith(UNNAMED);
        assert.match(warnings.join(), /the functions, lines and unexported globals of the program have no names/);
        assert.match(warnings.join(), reason);
        assertHolders(rows, { 11: "global Store[0]", 21: "global Main[1]" });
        assert.match(holderOf(rows, 12).name, /^Store\.\(unexported\)\[\d\]$/);
        assertHolders(answerWith([]).rows, { 11: "global Store.shown", 21: "global Main.first" });
      });
    }

    test("a fork that takes no snapshot collects at its end, and runs no finaliser", () => {
      const forking = PHASES.replace(
        "litter (); print",
        "flush stdout; if Unix.fork () > 0 then (ignore (Unix.wait ()); exit 0); litter (); print",
      );
      const program = link(compiler, { "phases.ml": forking }, ["-g", "-custom", "-package", "unix", "-linkpkg"]);
      const { file, stdout } = recordWith(compiler, [program], [...UNNAMED, "--rate", "1e-3", "--seed", "1"]);
      assert.equal(stdout, "4000000\n");
      assert.ok(bytesOf(top(file), "Phases.litter") > 0);
      assert.deepEqual(top(file, "--at", "end", "--size", "700kB..900kB").rows, []);
    });

    for (const packages of [[], ["holdfast"]]) {
      test(`what the main module does not export is seen at its end, and then dropped as without us: ${packages}`, () => {
        const main = `
          let shown = Array.make 11_000 0
          let hidden = ref []
          let weak = Weak.create 1
          let watch weak () = Gc.full_major (); print_string (string_of_bool (Weak.check weak 0))
          let () = Weak.set weak 0 (Some hidden); at_exit (watch weak); ignore (Sys.getcwd ())
          let () = for _ = 1 to 1000 do hidden := Array.make 996 0 :: !hidden done`;
        const sources = { "main.mli": "val shown : int array", "main.ml": main };
        const program = compile(compiler, { sources, packages, bytecode: true });
        for (const [when, moment] of [
          ["peak", []],
          ["exit", ["--at", "end-of-main"]],
        ]) {
          const { file, stdout } = recordWith(compiler, [program], ["--snapshot", when, ...UNNAMED]);
          assert.equal(stdout, "false");
          assertHolders(heap(file, ...moment).rows, { 11: "global Main.shown", 1000: "global Main.hidden" });
        }
      });
    }

    test("each binding is the sole holder of its value, and build files give types and variables", () => {
      const program = link(compiler, bindingSources("exit 0"), ["-g", "-bin-annot"]);
      const unnamed = heap(recordWith(compiler, [program], [...AT_EXIT, ...UNNAMED]).file);
      assertHolders(unnamed.rows, { ...BINDINGS, 30: "global Main.included", 36: "stack Main" });
      assert.equal(holderOf(unnamed.rows, 12).detail, "store.ml:4");
      const frame = unnamed.rows.filter((row) => row.name === "Main.work");
      assert.deepEqual(
        frame.map((row) => [Math.floor(row.bytes / 8000), row.detail]),
        [[34 + 35, "main.ml:44"]],
      );

      const { file } = recordWith(compiler, [program], AT_EXIT, { env: compiler.envWithTypeReader });
      const { rows, warnings } = heap(file);
      assert.deepEqual(warnings, []);
      assertHolders(rows, BINDINGS);
      const types = heap(file, "--by", "type").rows;
      const blocksOf = (name) => types.find((row) => row.name === name)?.blocks;
      assert.deepEqual([blocksOf("Main.entry"), blocksOf("closure Main.remember (partly applied)")], [3, 1]);
      const paths = holdfast(["why", file, "^Main.entry$", "--limit", "all"]).stdout;
      assert.match(paths, /\bkept\b/);
      const owners = heap(file, "--by", "owner").rows;
      assertHolders(owners, { 34: "stack Main.work: spent", 35: "stack Main.work: needed" });
    });

    test("a call whose arguments are being evaluated is no frame, nor is the function that stands for an external", () => {
      const source = `
        let five a b c d e = a + b + c + d + Array.length e
        let made_up = Sys.opaque_identity Array.make
        let make () = let cells = made_up 1000 0 in cells.(0) <- 1; cells
        let outer () = 1 + five 1 2 3 4 (make ())
        let result = outer ()`;
      const { file } = recordWith(
        compiler,
        [link(compiler, { "calls.ml": source }, ["-g"])],
        ["--rate", "1", ...UNNAMED],
      );
      const folded = holdfast(["export", file, "--to", "folded", "--size", "8000..8008", "-o", "-"]).stdout;
      assert.match(folded, /^Calls\.result;Calls\.outer;Calls\.make \d+\n$/);
    });

    test("totals equal the runtime's own, and at rate 1 sites are exact", () => {
      const program = compile(compiler, {
        sources: ["tests/record/bytecode/totals.ml"],
        packages: ["holdfast"],
        bytecode: true,
      });
      const atRate = (rate) => recordWith(compiler, [program], ["--snapshot", "none", "--rate", rate, ...UNNAMED]);
      const { file, stdout } = atRate("0");
      assertTotals(compiler, file, JSON.parse(stdout));
      const cells = heap(atRate("1").file, "--by", "site", "--at", "young", "--under", "Totals.young").rows;
      assert.equal(cells.find((row) => row.name.startsWith("Totals.cell")).blocks, 100);
    });

    function recordProbed(name, args = []) {
      const program = compile(compiler, {
        sources: {
          "roots_stubs.c": ofSnapshots("roots_stubs.c"),
          "probe.ml": "let snapshot () : unit = exit 0",
          [name]: ofSnapshots(name),
        },
        packages: ["dynlink"],
        threads: true,
        bytecode: true,
      });
      return recordWith(compiler, [program, ...args], [...AT_EXIT, ...UNNAMED]).file;
    }

    test("every root is found and named", () => {
      const cwd = temporaryDirectory();
      placeSources({ "plugin.ml": `${ofSnapshots("plugin.ml")}let size () = Array.length table` }, cwd);
      compiler.run("ocamlc", ["-c", "-g", "plugin.ml"], { cwd });
      const { rows } = heap(recordProbed("roots.ml", [join(cwd, "plugin.cmo")]));
      assertHolders(rows, {
        11: "global Roots.global",
        12: "c-root forgotten_root",
        13: "c-root caml_register_global_root",
        14: 'c-root Callback.register "planted"',
        15: "finaliser Roots.finalise_with_itself.(fun)",
        16: "weak data of ephemerons",
        17: "global Roots.partial",
        18: "global Roots.infix",
        19: "stack Roots.blocked_thread",
        20: "stack Roots.below_c",
        21: "c-root CAMLlocal",
        22: "stack Roots.recurse",
        23: "global Plugin.table",
      });
      assert.equal(holderOf(rows, 19).detail, "roots.ml:65, thread 1");
      assert.deepEqual(
        rows.filter((row) => row.name.includes("other roots") && row.bytes > 1000),
        [],
      );
    });

    if (compiler.hasDomains) {
      test("the roots of domains and fibers are found and named", () => {
        assertHolders(heap(recordProbed("fibers.ml")).rows, {
          11: "global Fibers.paused",
          12: "stack Fibers.thread_of_domain",
          13: "domain-local Domain.DLS",
          14: "stack Fibers.blocked_domain",
          15: "stack Fibers.spinning_domain",
          16: "stack Fibers.inner_fiber",
          17: "stack Fibers.outer_fiber",
        });
      });

      test("the stacks of kept and of dropped continuations are counted, and those that ended are not", () => {
        const source = `
          open Effect.Deep
          type _ Effect.t += Pause : unit Effect.t
          let kept : (unit, unit) continuation list ref = ref []
          let pause (keep : (unit, unit) continuation -> unit) =
            let effc (type a) (performed : a Effect.t) : ((a, unit) continuation -> unit) option =
              match performed with Pause -> Some keep | _ -> None in
            try_with (fun () -> Effect.perform Pause; print_string "") () { effc }
          let () =
            for _ = 1 to 30 do pause (fun rest -> kept := rest :: !kept) done;
            for _ = 1 to 70 do pause ignore done;
            let resumed = ref [] in
            for _ = 1 to 500 do pause (fun rest -> resumed := rest :: !resumed) done;
            List.iter (fun rest -> continue rest ()) !resumed`;
        const { file } = recordWith(
          compiler,
          [link(compiler, { "pauses.ml": source }, ["-g"])],
          [...AT_EXIT, ...UNNAMED],
        );
        const { outside } = heap(file, "--by", "type");
        const bytes = (name) => outside.find((row) => row.name === name).outside_bytes;
        assert.equal(bytes("stack of a dropped continuation") / 70, bytes("fiber stack") / 30);
      });
    }

    test("snapshots of a busy program are whole", () => {
      const tasks = ofSnapshots(compiler.hasDomains ? "ocaml5/tasks.ml" : "ocaml4/tasks.ml");
      const busy = ofSnapshots("busy.ml");
      const program = compile(compiler, {
        sources: { "tasks.ml": tasks, "busy.ml": busy },
        packages: ["holdfast"],
        threads: true,
        bytecode: true,
      });
      const { file, stdout } = recordWith(compiler, [program], ["--snapshot", "none", "--rate", "1e-3", ...UNNAMED]);
      const { snapshots, warnings } = info(file);
      assert.deepEqual([stdout, snapshots.length, warnings], ["49995000", 100, []]);
      const anchor = heap(file, "--at", snapshots[10].moment).rows.find((row) => row.name === "Busy.anchor");
      assert.equal(anchor.bytes, (10_001 + 10_000 * 2) * 8);
    });

    test("a program that waits for input gives a snapshot on request", async () => {
      const source = 'let table = Array.make 11_000 0 let () = print_endline "ready"; ignore (read_line ())';
      const directory = temporaryDirectory();
      const program = link(compiler, { "waiting.ml": source }, ["-g", "-custom"]);
      const child = spawnHoldfast([
        "run",
        "-q",
        "--standby",
        ...UNNAMED,
        "-o",
        join(directory, "own.holdfast"),
        "--",
        program,
      ]);
      const closed = once(child, "close");
      await once(child.stdout, "data");
      const file = join(directory, "asked.holdfast");
      const { status, stderr } = holdfast(["snapshot", "--pid", `${child.pid}`, ...UNNAMED, "-o", file]);
      child.stdin.end("\n");
      assert.deepEqual([status, await closed], [0, [0, null]], stderr);
      assertHolders(heap(file).rows, { 11: "global Waiting.table" });
    });

    const SCRIPT = `
      let plant thousands = Array.make (thousands * 1000) 0;;
      let table = plant 11;;
      let size () = Array.length table;;
      module Cache = struct let cells = plant 12 end;;
      let ( // ) = plant 13;;`;
    const OF_SCRIPT = { 11: "global table", 12: "global Cache", 13: "global //" };

    test("a script's bindings are named", () => {
      const script = join(temporaryDirectory(), "script.ml");
      writeFileSync(script, `${SCRIPT} let () = exit (table.(0) + Cache.cells.(0))`);
      const { file } = recordWith(
        compiler,
        [compiler.tool("ocaml"), script],
        [...AT_EXIT, ...UNNAMED, "--rate", "1e-2"],
      );
      assertHolders(heap(file).rows, OF_SCRIPT);
      const sites = top(file, "--at", "end", "--size", "88008..104008").rows.map((row) => row.name);
      assert.ok(sites.includes(compiler.hasDomains ? "plant" : "(loaded code)"), `${sites}`);
    });

    // Each phrase that defines no function is freed, and the next takes its place in memory.
    test("Holdfast.snapshot works in the toplevel, by itself and under run", () => {
      const library = join(compiler.libraries, "holdfast");
      const phrases = (start) => `
        #directory "${library}";;
        #load "holdfast.cma";;
        ${start} ${SCRIPT}
        let early = Array.make 14_000 0;;
        let later = Array.make 15_000 0;;
        Holdfast.snapshot "here";;`;
      const [ocaml, env] = [compiler.tool("ocaml"), compiler.envWithLibraries];
      const own = join(temporaryDirectory(), "own.holdfast");
      const arguments_ = ["-noinit", "-noprompt"];
      compiler.run(ocaml, arguments_, { env, input: phrases(`Holdfast.start ~rate:1e-2 ~snapshots:[] "${own}";;`) });
      const flags = ["--snapshot", "none", "--rate", "1e-2", ...UNNAMED];
      const { file } = recordWith(compiler, [ocaml, ...arguments_], flags, { env, input: phrases("") });
      for (const recording of [own, file]) {
        const { processes, snapshots, warnings } = info(recording);
        assert.deepEqual([processes.length, snapshots.map(({ name }) => name), warnings], [1, ["here"], []]);
        assertHolders(heap(recording).rows, { ...OF_SCRIPT, 14: "global early", 15: "global later" });
        assert.equal(top(recording, "--size", "88008..88008").rows[0].file, "toplevel");
        const siteOf = (size) => top(recording, "--size", `${size}..${size}`).rows.map((row) => row.name);
        assert.deepEqual([siteOf(88_008), siteOf(112_008), siteOf(120_008)], [["plant"], ["early"], ["later"]]);
      }
    });

    test("what bytecode lacks is refused in words, and the rest is recorded", () => {
      const program = link(compiler, { "tiny.ml": 'let () = print_string "ran"' }, ["-g"]);
      const refusals = [
        [["--cpu"], /the CPU time of bytecode is not sampled/],
        [["--native"], /--native needs an ocamlopt program/],
        [["--snapshot", "tiny.ml:1"], /bytecode cannot be stopped at a line/],
      ];
      for (const [flags, message] of refusals) {
        const { status, stdout, stderr, file } = record([program], [...flags, ...UNNAMED], { env: compiler.env });
        assert.deepEqual([status, stdout, info(file).processes.length], [0, "ran", 1]);
        assert.match(stderr, message);
      }
      assertOneMessage(holdfast(["places", program]).stderr, /this program is bytecode/);
    });

    test("a C program that embeds bytecode has names from the file that CAML_DEBUG_FILE gives", () => {
      const cwd = temporaryDirectory();
      const main = "#include <caml/callback.h>\nint main(int count, char **words) { caml_startup(words); return 0; }";
      placeSources({ "main.c": main, "embedded.ml": "let table = Array.make 11_000 0 let () = exit 0" }, cwd);
      compiler.run("ocamlc", ["-g", "-output-obj", "embedded.ml", "-o", "code.o"], { cwd });
      const [where, cc, libraries] = ["standard_library", "c_compiler", "bytecomp_c_libraries"].map((name) =>
        compiler.setting(name),
      );
      compiler.run("sh", ["-c", `${cc} -I"$0" main.c code.o -L"$0" -lcamlrun ${libraries} -o program`, where], { cwd });
      const env = { CAML_DEBUG_FILE: join(cwd, "code.cds") };
      const { rows, warnings } = heap(
        recordWith(compiler, [join(cwd, "program")], [...AT_EXIT, ...UNNAMED], { env }).file,
      );
      assert.deepEqual([holderOf(rows, 11).name, warnings], ["Embedded.table", []]);
    });

    test("damaged debug events cost only the names", () => {
      const program = link(compiler, sources, ["-g"]);
      const bytes = readFileSync(program);
      bytes[bytes.lastIndexOf("\x84\x95\xa6\xbe", undefined, "latin1") + 20] = 0x1f;
      writeFileSync(program, bytes);
      const { status, stdout, file } = record([program], [...AT_EXIT, ...UNNAMED], {
        env: compiler.env,
        cwd: dirname(program),
      });
      assert.deepEqual([status, stdout], [0, "4000000\n"]);
      const { rows, warnings } = heap(file);
      assert.match(warnings.join(), /no names: \S*program\.byte: a marshalled value has an unknown code at byte \d+/);
      assert.equal(rows[0].name, "modules without names");
    });
  });
}
