// Windows' names for files, its pipes and its console.
import assert from "node:assert/strict";
import { once } from "node:events";
import { chmodSync, copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { assertRefused, fixture, holdfastJson, holdfastText, spawnHoldfast } from "../support/command.mjs";
import { temporaryDirectory } from "../support/files.mjs";
import { assertSameAnswer, holdfastInConsole, linuxHoldfast, until, windowsPath } from "../support/windows.mjs";

const trace = fixture("memtrace/rate1-5.3.ctf");
const expected = JSON.parse(linuxHoldfast(["top", trace, "--json"]).stdout);
const exported = linuxHoldfast(["export", trace, "--to", "html", "-o", "-"], { encoding: "buffer" }).stdout;

const FOLDERS = {
  "spaces and shell characters": "My Documents/a & b (1) %TEMP% ^;'",
  "accents, CJK and emoji": "données/記録/🐫",
  "more than 260 characters": Array(12).fill("a folder with a rather long name").join("/"),
};

for (const [title, name] of Object.entries(FOLDERS)) {
  test(`reads and writes a path with ${title}`, () => {
    const cwd = temporaryDirectory();
    const folder = join(cwd, name);
    mkdirSync(folder, { recursive: true });
    copyFileSync(trace, join(folder, "trace é.ctf"));
    const absolute = windowsPath(folder);
    const spellings = [absolute, `\\\\?\\${absolute}`, absolute.replaceAll("\\", "/"), `.\\${name}`, `Z:${name}`];

    for (const spelling of spellings) {
      assert.deepEqual(holdfastJson(["top", `${spelling}\\trace é.ctf`], { cwd }), expected, spelling);
    }
    holdfastText(["export", trace, "--to", "html", "-o", `${absolute}\\out ü.html`]);
    assert.deepEqual(readFileSync(join(folder, "out ü.html")), exported);
    assert.deepEqual(readdirSync(folder).sort(), ["out ü.html", "trace é.ctf"]);
  });
}

test("a missing file and a directory are named, in UTF-8", () => {
  const cwd = temporaryDirectory();
  assertRefused(["top", "記録\\🐫.ctf"], 1, /記録\\🐫\.ctf: cannot open it: No such file or directory\n$/, { cwd });
  assertRefused(["top", windowsPath(cwd)], 1, /it is a directory/);
  assertRefused(["export", trace, "--to", "html", "-o", windowsPath(cwd)], 1, /it is a directory/);
});

test("an export replaces a file only when it is whole, and leaves no draft", () => {
  const cwd = temporaryDirectory();
  writeFileSync(join(cwd, "out.html"), "earlier");
  assertRefused(["export", trace, "--to", "chrome", "-o", "out.html"], 1, /rate1-5\.3\.ctf/, { cwd });
  assert.equal(readFileSync(join(cwd, "out.html"), "utf8"), "earlier");

  holdfastText(["export", trace, "--to", "html", "-o", "out.html"], { cwd });
  holdfastText(["export", trace, "--to", "html", "-o", "NUL"], { cwd });
  assert.deepEqual(readFileSync(join(cwd, "out.html")), exported);
  assert.deepEqual(readdirSync(cwd).sort(), ["out.html"]);
});

test("pipes carry bytes untranslated, in and out", () => {
  const input = readFileSync(trace);
  assert.ok(input.includes(0x1a) && exported.includes(0x0a), "both hold bytes that text mode alters");
  const result = assertSameAnswer(["export", trace, "--to", "html", "-o", "-"], { encoding: "buffer" });
  assert.deepEqual(result.stdout, exported);
  assert.equal(assertSameAnswer(["top", "-", "--at", "peak", "--json"], { input }).status, 0);
});

test("a reader that leaves early causes no message", async () => {
  const child = spawnHoldfast(["export", trace, "--to", "html", "-o", "-"]);
  child.stdout.destroy();
  const [complaint] = await Promise.all([text(child.stderr), once(child, "exit")]);
  assert.equal(complaint, "");
});

test("a console shows UTF-8 and is told to expect colour", () => {
  const cwd = temporaryDirectory();
  writeFileSync(join(cwd, "stacks.folded"), "main;Données.größe_λ 3\n");
  const { mode, status, screen } = holdfastInConsole("top stacks.folded --cpu", { cwd });
  const ENABLE_VIRTUAL_TERMINAL_PROCESSING = 4;
  assert.equal(status, 0);
  assert.ok(screen.includes("Données.größe_λ"), screen);
  assert.ok(mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  assert.ok(!holdfastText(["top", "stacks.folded", "--cpu"], { cwd }).includes("\x1b"));
});

// Wine's default browser hands the address to xdg-open.
test("view opens the default browser at its address", async (context) => {
  const folder = temporaryDirectory();
  writeFileSync(
    join(folder, "xdg-open"),
    `#!/bin/sh\necho "$1" >"${folder}/draft" && mv "${folder}/draft" "${folder}/opened"\n`,
  );
  chmodSync(join(folder, "xdg-open"), 0o755);
  const server = spawnHoldfast(["view", trace], { env: { PATH: `${folder}:${process.env.PATH}`, BROWSER: "" } });
  context.after(() => server.kill());

  const [address] = await once(createInterface(server.stdout), "line");
  await until(() => existsSync(join(folder, "opened")));
  assert.equal(readFileSync(join(folder, "opened"), "utf8").trim(), address);
});
