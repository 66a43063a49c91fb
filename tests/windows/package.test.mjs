import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { binary, fixture } from "../support/command.mjs";
import { runTool, temporaryDirectory } from "../support/ocaml.mjs";
import { wine } from "../support/windows.mjs";

test("the executable needs only Windows' own DLLs", () => {
  const headers = runTool("x86_64-w64-mingw32-objdump", ["--private-headers", binary]);
  const imported = [...headers.matchAll(/DLL Name: (\S+)/g)].map((match) => match[1].toLowerCase());
  const system = ["advapi32.dll", "bcrypt.dll", "kernel32.dll", "msvcrt.dll", "shell32.dll", "ws2_32.dll"];
  assert.ok(imported.includes("kernel32.dll"));
  assert.deepEqual(
    imported.filter((name) => !system.includes(name)),
    [],
  );
});

test("the zip holds a working executable and the notices of all that is in it", () => {
  const cwd = temporaryDirectory();
  runTool("cpack", ["-B", cwd], { cwd: dirname(binary) });
  const archive = readdirSync(cwd).find((name) => /^holdfast-[\d.]+-windows-x86_64\.zip$/.test(name));
  runTool("cmake", ["-E", "tar", "xf", archive], { cwd });
  const folder = join(cwd, archive.replace(/\.zip$/, ""));

  const result = wine(join(folder, "holdfast.exe"), ["info", fixture("memtrace/rate1-5.3.ctf"), "--json"]);
  assert.equal(JSON.parse(result.stdout).format, "memtrace");
  const libraries = [
    "d3-scale",
    "d3-zoom",
    "jansson",
    "libmicrohttpd",
    "mingw-w64",
    "pcre2",
    "preact",
    "sqlite",
    "utf8proc",
    "zlib",
    "zstd",
  ];
  for (const file of ["LICENSE.txt", "docs/platforms.md", ...libraries.map((name) => `notices/${name}.txt`)]) {
    assert.ok(statSync(join(folder, file)).size > 0, file);
  }
});
