// The files that touch the system compile for macOS, and call nothing that it is known to lack.
import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { root, temporaryDirectory } from "../support/files.mjs";
import { llvm } from "../support/macho.mjs";
import { runTool } from "../support/ocaml.mjs";

const LACKING = `
  accept4 clock_nanosleep clone dl_iterate_phdr dup3 epoll_create1 eventfd execvpe fallocate getauxval getrandom gettid
  inotify_init1 malloc_usable_size memfd_create mempcpy memrchr mremap pipe2 posix_fadvise posix_fallocate ppoll prctl
  process_vm_readv pthread_barrier_init pthread_condattr_setclock pthread_getattr_np pthread_getcpuclockid
  pthread_mutex_timedlock pthread_spin_lock reallocarray sched_getaffinity secure_getenv sem_init sem_timedwait setns
  signalfd sigqueue sigtimedwait sigwaitinfo strchrnul syscall timer_create unshare`.split(/\s+/);

const FOLDERS = ["lib/os", "lib/arch", "lib/object", "recorder/core", "recorder/ocaml", "src/capture/launch"];
const files = runTool("find", [...FOLDERS, "-name", "*.c"], { cwd: root })
  .split("\n")
  .filter((path) => path && !/\/(linux|windows|memtrace)\//.test(path))
  .map((path) => join(root, path));

const ocamlHeaders = runTool("ocamlopt", ["-where"]).trim();
const muslHeaders = join("/usr/include", runTool("cc", ["-dumpmachine"]).trim().replace(/gnu$/, "musl"));

function lackingCalls(processor, sources) {
  const cwd = temporaryDirectory();
  const headers = ["-nostdlibinc", "-isystem", muslHeaders, "-include", join(root, "tests/macos/stand_in.h")];
  const warnings = ["-std=c11", "-Wall", "-Wextra", "-Wno-missing-field-initializers", "-Werror"];
  const includes = ["lib", "src", "recorder"].map((folder) => `-I${join(root, folder)}`);
  const flags = [
    `--target=${processor}-apple-macos11`,
    "-D_GNU_SOURCE",
    "-D_DARWIN_C_SOURCE",
    "-isystem",
    ocamlHeaders,
    ...headers,
    ...warnings,
    ...includes,
  ];
  runTool("clang", [...flags, "-c", ...sources], { cwd });
  assert.equal(new Set(sources.map((path) => basename(path))).size, sources.length, "each makes an object of its own");
  const called = llvm("llvm-nm", ["--undefined-only", "--just-symbol-name", ...readdirSync(cwd)], { cwd }).split("\n");
  return LACKING.filter((name) => called.includes(`_${name}`));
}

for (const processor of ["arm64", "x86_64"]) {
  test(`they compile for ${processor}`, () => {
    assert.ok(files.some((path) => path.includes("/macos/")));
    assert.deepEqual(lackingCalls(processor, files), []);
  });
}

test("the check finds what it looks for", () => {
  const file = join(temporaryDirectory(), "linux.c");
  writeFileSync(file, "#include <unistd.h>\nint start(int *ends) { return pipe2(ends, 0); }\n");
  assert.deepEqual(lackingCalls("arm64", [file]), ["pipe2"]);
});
