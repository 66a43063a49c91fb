// The portable build of the library, with nothing preloaded. All but the checks that say so also run on a Mac.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { obedient, startRecorded } from "../record/control/support.mjs";
import { arm64Binary, binary, holdfast, holdfastJson, soaking } from "../support/command.mjs";
import { assertThreeToOne, cpuRows, cpuSamples, stacks } from "../support/cpu.mjs";
import { examples } from "../support/examples.mjs";
import { isEmulating } from "../support/files.mjs";
import { compile, compilers, root, runTool, temporaryDirectory } from "../support/ocaml.mjs";

const [ordinary] = compilers;
const compiler = ordinary.portable;
const onLinux = process.platform === "linux";
const MB = 1_000_000;
const WORD = 8;

const link = (sources, options = {}) => compile(compiler, { sources, packages: ["unix", "holdfast"], ...options });

const info = (file) => holdfastJson(["info", file]);
const snapshotNames = (file) => info(file).snapshots.map(({ name }) => name);

function run(commandLine, flags = [], { signal, env = {} } = {}) {
  const file = join(temporaryDirectory(), "out.holdfast");
  const options = { env: { ...compiler.envWithTypeReader, ...env } };
  const result = holdfast(["run", "-q", "--seed", "1", "-o", file, ...flags, "--", ...commandLine], options);

  // The emulated machine tells of a signal as a shell does.
  assert.ok(signal ? result.signal === signal || result.status > 128 : result.status === 0, result.stderr);
  return { ...result, file };
}

const record = (commandLine, ...rest) => run(["env", "-u", "LD_PRELOAD", ...commandLine], ...rest);

function leak(file, example) {
  const { owners, outside } = holdfastJson(["explain", file]);
  const [{ name, kind, location }] = example.outside ? outside : owners;
  const sites = holdfastJson(["heap", file, "--by", "site", "--under", name]).rows;
  return { name, kind, location, site: example.site && sites[0].name };
}

for (const example of examples) {
  test(`the ${example.name} example has its owner and site, and on Linux those of the ordinary recorder`, () => {
    const found = leak(record([link(example.sources, example)]).file, example);
    assert.equal(found.kind, example.kind);
    assert.match(found.name, example.root);
    assert.ok(!example.site || found.site.includes(example.site), found.site);
    if (onLinux) {
      const expected = leak(run([compile(ordinary, example)]).file, example);

      // A root in a static variable of C has a name only in the executable's own table.
      assert.deepEqual(found, example.kind === "c-root" ? { ...expected, name: found.name } : expected);
    }
  });
}

test("a snapshot's totals equal the runtime's own", () => {
  const program = link(["tests/record/snapshots/totals.ml"], { packages: ["holdfast"] });
  const { file, stdout } = record([program], ["--snapshot", "none", "--rate", "0"]);
  const { liveWords, liveBlocks } = JSON.parse(stdout);
  const heap = holdfastJson(["heap", file, "--at", "collected"]);

  // OCaml 5 counts the two words that link each large block to the next.
  const linkWords = compiler.hasDomains ? 3 * 2 : 0;
  assert.deepEqual([heap.total_blocks, heap.total_bytes], [liveBlocks, (liveWords - linkWords) * WORD]);
  const [{ executable, command_line }] = info(file).processes;
  assert.deepEqual([executable, command_line], [program, program]);
});

// The fork stays far below the peak, so it takes no last snapshot.
const littering = `
  let[@inline never] spike () = Array.length (Sys.opaque_identity (Array.make 5_000_000 0))
  let[@inline never] litter () = Gc.finalise (fun _ -> print_string "finalised") (Bytes.create 10_000_000)
  let () =
    ignore (spike ());
    Holdfast.mark "spent";
    Gc.full_major ();
    if Unix.fork () > 0 then ignore (Unix.wait ()) else litter ()`;

for (const bytecode of [false, true]) {
  test(`the end of ${bytecode ? "bytecode" : "native code"} has no garbage, and runs no finaliser`, () => {
    const program = link({ "main.ml": littering }, { bytecode });
    const littered = (file) =>
      holdfastJson(["top", file, "--at", "end", "--process", info(file).processes[1].selector, "--focus", "litter"])
        .total_bytes;
    const { file, stdout, stderr } = record([program]);
    assert.deepEqual([stdout, stderr, info(file).warnings, snapshotNames(file)], ["", "", [], ["peak"]]);
    assert.equal(littered(file), 0);
    assert.ok(littered(record([program], ["--no-collect"]).file) > 5 * MB);
  });
}

test("CPU samples of a 3:1 program read 3:1, and add up to its time", () => {
  const { file, stdout } = record([link(["tests/portable/work.ml"])], ["--cpu", "--rate", "0", "--snapshot", "none"]);

  // On a busy machine the recorder's thread waits for a tick or two of the kernel's, and samples come in batches.
  assertThreeToOne(file, 8);
  assert.ok(stacks(file).some((stack) => stack.endsWith("Work.run Work.three")));
  assert.ok(cpuSamples(file) >= 1490 && cpuSamples(file) <= 1000 * Number(stdout) + 100, `${cpuSamples(file)}`);
  assert.match(info(file).warnings.join(), /samples CPU time at OCaml's safe points/);
});

test("CPU samples interrupt no call, outlast no exec, and give way to the program's own handler", () => {
  const source = `
    let work () = let start = Sys.time () in while Sys.time () -. start < 0.05 do ignore (List.init 99 Fun.id) done
    let () = match Sys.argv.(1) with
      | "exec" ->
        let worker = Thread.create work () in
        for _ = 1 to 20 do ignore (Unix.select [] [] [] 0.002) done;
        Thread.join worker;
        if Unix.fork () > 0 then exit (if snd (Unix.wait ()) = WEXITED 0 then 0 else 1);
        Unix.execve Sys.executable_name [| "again"; "work" |] [||]
      | "handle" ->
        assert (Sys.signal Sys.sigurg (Signal_handle ignore) = Signal_default);
        while not (Sys.file_exists Sys.argv.(2)) || (Unix.stat Sys.argv.(2)).st_size = 0 do work () done
      | _ -> work (); print_string "done"`;
  const program = link({ "main.ml": source }, { threads: true });
  assert.equal(record([program, "exec"], ["--cpu"]).stdout, "done");
  const said = join(temporaryDirectory(), "stderr");
  record(["sh", "-c", '"$0" handle "$1" 2>"$1"', program, said], ["--cpu"]);
  assert.match(readFileSync(said, "utf8"), /the program handles SIGURG/);
});

test("domains draw numbers of their own, though the threads library starts late", {
  skip: !compiler.hasDomains,
}, () => {
  const names = ["first", "second", "third", "fourth", "fifth", "sixth"];
  const spawns = names.map(
    (name) => `
      let[@inline never] ${name} () = for index = 1 to 5_000_000 do ignore (Sys.opaque_identity (ref index)) done
      let () = Domain.join (Domain.spawn ${name})`,
  );
  const source = `let () = Thread.yield () ${spawns.join("")}`;
  const program = link({ "main.ml": source }, { flags: ["-I", "+threads", "threads.cmxa"] });
  const { file } = record([program], ["--snapshot", "none"]);
  const counts = names.map((name) => holdfastJson(["top", file, "--focus", `Main.${name}`]).total_samples);
  assert.ok(new Set(counts.slice(1)).size > 1, `${counts}`);
});

test("a domain is sampled, and a fiber's stack says that it is cut", { skip: !compiler.hasDomains }, () => {
  const source = `
    let[@inline never] spin () =
      let start = Sys.time () in
      while Sys.time () -. start < 0.3 do for index = 1 to 9999 do ignore (Sys.opaque_identity (ref index)) done done
    let () = Domain.join (Domain.spawn (fun () -> Effect.Deep.try_with spin () { effc = fun _ -> None }))`;
  const { file } = record([link({ "main.ml": source })], ["--cpu", "--snapshot", "none"]);
  const spinning = stacks(file).filter((stack) => stack.includes("Main.spin"));
  assert.ok(spinning.length > 0 && spinning.every((stack) => stack.includes("<incomplete stack>")), `${stacks(file)}`);
});

test("a busy program is not disturbed by CPU samples and snapshots", { skip: isEmulating }, () => {
  // With a handler of its own for SIGURG it would not be sampled.
  const sourceOf = (name) => readFileSync(join(root, "tests/record/cpu", name), "utf8").replaceAll("sigurg", "sigusr2");
  const names = ["busy.ml", compiler.hasDomains ? "busy_effects.ml" : "busy_threads.ml"];
  const program = link(Object.fromEntries(names.map((name) => [name, sourceOf(name)])), { threads: true });
  const expected = runTool(program, []);
  for (let round = 0; round < (soaking ? 40 : 3); round++) {
    const { stdout, stderr, file } = record([program], ["--cpu", "--snapshot", "peak,exit,every=20ms"]);
    assert.deepEqual([stdout, stderr], [expected, ""]);
    assert.ok(cpuSamples(file) > 0 && snapshotNames(file).includes("exit"));
  }
});

const controlled = () => [link(["tests/portable/controlled.ml"]), isEmulating ? arm64Binary : binary];

test("a program in standby starts to sample, and takes snapshots, on request", () => {
  const { file } = record(controlled(), ["--standby", "--cpu", "--snapshot", "exit"]);
  assert.deepEqual(snapshotNames(file), ["waiting", "working", "exit"]);
  assert.deepEqual(
    info(file).marks.map(({ name }) => name),
    ["sampling-on", "sampling-off"],
  );
  for (const moment of ["waiting", "working"]) {
    const owners = holdfastJson(["heap", file, "--at", moment, "--by", "root"]).rows.slice(0, 2);
    assert.deepEqual(
      owners.map(({ name, bytes }) => [name.replace(".(value)", ""), Math.round(bytes / MB)]),
      [
        ["Controlled.late", 20],
        ["Controlled.early", 10],
      ],
    );
  }
  const sites = holdfastJson(["top", file, "--limit", "all"]).rows.map(({ name }) => name);
  assert.ok(sites.includes("Controlled.after_start") && !sites.includes("Controlled.before_start"), `${sites}`);
  assert.ok(cpuRows(file).size > 0);
});

test("what it lacks is said when it is asked for", () => {
  const source = `let () = if Array.length Sys.argv > 1 then Unix.kill (Unix.getpid ()) Sys.sigterm
    let () = print_string "done"`;
  const program = link({ "main.ml": source });
  assert.match(record([program], ["--native"]).stderr, /C's memory was not sampled/);
  assert.match(record([program], ["--snapshot", "main.ml:2"]).stderr, /a snapshot at a line needs/);
  assert.match(
    record([program, "stop"], ["--snapshot", "exit"], { signal: "SIGTERM" }).stderr,
    /no snapshot of the end/,
  );
});

test("SIGTERM to `holdfast run` leaves a snapshot of the end", { skip: isEmulating }, async (t) => {
  const commandLine = ["env", "-u", "LD_PRELOAD", obedient(compiler, "linked")];
  const { child, closed, file } = await startRecorded(t, commandLine, ["--snapshot", "exit"]);
  child.kill("SIGTERM");
  assert.equal((await closed)[1], "SIGTERM");
  assert.deepEqual(snapshotNames(file), ["exit"]);
});

test("a program ends when its last thread does, and when its runtime frees the heap", () => {
  const source = `let () =
    ignore (Thread.create (fun () -> print_endline "done") ());
    if Array.length Sys.argv > 1 then Thread.exit ()`;
  const program = link({ "main.ml": source }, { threads: true, flags: ["-alert", "-deprecated"] });
  if (!compiler.hasDomains) assert.equal(record([program, "exit"]).stdout, "done\n");
  const { file } = record([link(["examples/leak.ml"])], ["--cpu", "--timeline"], { env: { OCAMLRUNPARAM: "c" } });
  assert.deepEqual(snapshotNames(file), ["peak"]);
});

// All of POSIX, but for malloc_usable_size, for which macOS has a function of another name.
const allowed = new Set(
  `accept atexit bind calloc clock_gettime close closedir connect dladdr dlerror dlsym fchmod fchmodat fcntl free fstat
  getcwd getegid getenv geteuid getgid gethostname getpid getppid getrlimit getsockopt getuid kill listen lstat
  malloc_usable_size memchr memcmp memcpy memmove memset mmap msync munmap nanosleep open opendir poll pread
  pthread_atfork pthread_attr_destroy pthread_attr_init pthread_attr_setstacksize pthread_create pthread_detach
  pthread_key_create pthread_mutex_lock pthread_mutex_unlock pthread_setspecific pthread_sigmask qsort read readdir
  realloc recv rename sched_yield send setenv sigaction sigaddset sigemptyset sigfillset sigismember sigpending sigwait
  snprintf socket stat strchr strcmp strcspn strerror strlen strncmp strpbrk strrchr strspn strstr strtoul strtoull
  sysconf unlink unsetenv vsnprintf write`.split(/\s+/),
);

test("it calls only OCaml and POSIX, has no weak symbol, and names no file in /proc", { skip: !onLinux }, () => {
  const archive = join(compiler.libraries, "holdfast/libholdfast_stubs.a");
  const symbols = [...runTool("nm", ["-P", archive]).matchAll(/^(\S+) (\w)\b/gm)];
  const defined = new Set(symbols.filter(([, , kind]) => /[A-TV-Z]/.test(kind)).map(([, name]) => name));
  const needed = symbols.filter(([, name, kind]) => kind === "U" && !defined.has(name)).map(([, name]) => name);
  assert.ok(needed.includes("dladdr"));

  // The compiler and the C library have their own spellings.
  const plain = (name) => name.replace(/^__(isoc23_)?(\w+?)(_chk)?$/, "$2").replace(/64$/, "");
  const ofToolchain =
    /^(caml_|Caml_state|_GLOBAL_OFFSET_TABLE_|__(aarch64|stack_chk|tls_get|errno|cpu_model|clear_cache|f?l?xstat))/;
  assert.deepEqual([...new Set(needed.filter((name) => !ofToolchain.test(name) && !allowed.has(plain(name))))], []);
  assert.deepEqual(
    symbols.filter(([, , kind]) => "wWvV".includes(kind)).map(([, name]) => name),
    [],
  );
  assert.doesNotMatch(readFileSync(archive, "latin1"), /\/proc\/\w|\/sys\/fs/);
});
