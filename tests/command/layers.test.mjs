// scripts/check-layers, on this repository and on small trees that break its rules.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { root, temporaryDirectory } from "../support/files.mjs";

const HEADERS = `lib/base/error.h lib/os/os.h lib/ocaml/walk.h recorder/core/session.h recorder/ocaml/host.h
  src/formats/format.h src/cli/command.h`.split(/\s+/);

function checkLayers(directory) {
  const { status, stdout, stderr } = spawnSync(join(root, "scripts/check-layers"), [directory], { encoding: "utf8" });
  return { status, output: stdout + stderr };
}

function checkTreeWith(file, text) {
  const directory = temporaryDirectory();
  for (const path of [...HEADERS, file]) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), path === file ? `#include <stdio.h>\n${text}\n` : "");
  }
  return checkLayers(directory);
}

test("the repository keeps to its layers", () => {
  assert.deepEqual(checkLayers(root), { status: 0, output: "" });
});

test("a folder may include from lib/, from itself and from those before it", () => {
  for (const [file, text] of [
    ["src/cli/a.c", '#include "formats/format.h"\n#include <ocaml/walk.h>\n#include "command.h"'],
    ["recorder/ocaml/a.c", '#include "ocaml/host.h"\n#include "ocaml/walk.h"\n#include "../core/session.h"'],
    ["lib/os/posix/a.c", '#include "base/error.h"'],
  ]) {
    assert.deepEqual(checkTreeWith(file, text), { status: 0, output: "" }, file);
  }
});

for (const [file, text, complaint] of [
  ["src/formats/a.c", '#include "cli/command.h"', ":2: src/formats may not include src/cli/command.h"],
  ["src/cli/a.c", "#include <core/session.h>", ":2: src/cli may not include recorder/core/session.h"],
  ["src/cli/a.h", '#  include "ocaml/host.h"', ":2: src/cli may not include recorder/ocaml/host.h"],
  ["src/cli/a.c", '#include "recorder/core/session.h"', ":2: src/cli may not include recorder/core/session.h"],
  ["recorder/core/a.c", '#include "../../src/cli/command.h"', ":2: recorder/core may not include src/cli/command.h"],
  ["recorder/core/a.c", "#include <formats/format.h>", ":2: recorder/core may not include src/formats/format.h"],
  ["recorder/core/a.c", '#include "ocaml/host.h"', ":2: recorder/core may not include recorder/ocaml/host.h"],
  ["lib/base/a.c", "#include <os/os.h>", ":2: lib/base may not include lib/os/os.h"],
  ["lib/ocaml/a.c", '#include "ocaml/host.h"', ":2: lib/ocaml may not include recorder/ocaml/host.h"],
  ["lib/os/a.c", '#include "../../tests/unit.h"', ":2: ../../tests/unit.h lies outside the layers"],
  ["lib/os/a.c", "#include HIDDEN", ":2: the name of an include must be written out"],
  ["src/extras/a.c", "", ": src/extras is not a known layer"],
]) {
  test(`${file}${complaint}`, () => {
    assert.deepEqual(checkTreeWith(file, text), { status: 1, output: `${file}${complaint}\n` });
  });
}
