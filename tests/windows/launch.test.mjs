// `holdfast.exe run` starts a program as the shell would have.
import assert from "node:assert/strict";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { holdfast } from "../support/command.mjs";
import { temporaryDirectory } from "../support/files.mjs";
import { compileProbe, holdfastInConsole, windowsPath } from "../support/windows.mjs";

const folder = join(temporaryDirectory(), "Program Files é");
mkdirSync(folder);
const echo = compileProbe("echo", folder);

function run(command, options = {}) {
  const settings = { cwd: temporaryDirectory(), encoding: "buffer", ...options };
  const { status, stdout, stderr } = holdfast(["run", "--", ...command], settings);
  const [line, ...args] = stdout.toString("utf16le").split("\0").slice(0, -1);
  return { status, line, args, stderr: stderr.toString("latin1") };
}

test("arguments arrive unchanged", () => {
  const args = [
    "",
    "a b",
    '"',
    'say \\"x\\"',
    "C:\\dir with space\\",
    "\\\\",
    "*",
    "%PATH%",
    "a&b",
    "記録🐫",
    "--",
    "\t",
  ];
  assert.deepEqual(run([windowsPath(echo), ...args]).args, args);
  assert.deepEqual(run([windowsPath(echo)]).args, []);
});

test("a program that splits its own command line gets it as it was typed", () => {
  const cwd = temporaryDirectory();
  const { screen } = holdfastInConsole('run -- cmd /c echo "one"  t"w"o', { cwd });
  assert.ok(screen.includes('"one"  t"w"o'), screen);
});

test("input passes through as bytes, and the exit status in all its 32 bits", () => {
  const input = Buffer.from("a\r\nb\n\x1a\0\xff", "latin1");
  const result = run([windowsPath(echo)], { input, env: { STATUS: "42" } });
  assert.equal(result.status, 42);
  assert.ok(result.stderr.startsWith(input.toString("latin1")));
  assert.equal(holdfastInConsole("run -- cmd /c exit -1073741819").status, 0xc0000005);
});

test("a program is found in the current directory and on PATH, with or without its extension", () => {
  assert.deepEqual(run(["echo", "here"], { cwd: dirname(echo) }).args, ["here"]);
  const env = { WINEPATH: `C:\\nowhere;;"${windowsPath(folder)}"` };
  assert.deepEqual(run(["echo", "on PATH"], { env }).args, ["on PATH"]);
  assert.deepEqual(run(["echo.exe", "on PATH"], { env }).args, ["on PATH"]);
});

test("a program that is missing or is no program is named, with a shell's status", () => {
  const cwd = temporaryDirectory();
  const missing = run(["absent"], { cwd });
  assert.equal(missing.status, 127);
  assert.match(missing.stderr, /absent: no such program on PATH/);

  writeFileSync(join(cwd, "notes.txt"), "not a program");
  const unfit = run(["notes.txt"], { cwd });
  assert.equal(unfit.status, 126);
  assert.match(unfit.stderr, /notes\.txt: cannot run it/);
  assert.deepEqual(readdirSync(cwd), ["notes.txt"]);
});

test("a batch file gets its arguments, or is refused one that cmd.exe would alter", () => {
  const cwd = temporaryDirectory();
  compileProbe("echo", cwd);
  writeFileSync(join(cwd, "my script.bat"), "@.\\echo.exe %1 %2 %3\r\n@exit /b 3\r\n");
  const result = run(["my script", "a b", "x&y", "plain"], { cwd });
  assert.deepEqual([result.status, result.args], [3, ["a b", "x&y", "plain"]]);

  const refused = run(["my script", "100%"], { cwd });
  assert.equal(refused.line, undefined);
  assert.match(refused.stderr, /cmd\.exe would alter "100%"/);
});

test("for a program that is not linked, it says which line to add and leaves no file", () => {
  const cwd = temporaryDirectory();
  const result = run([windowsPath(echo)], { cwd });
  assert.equal(result.status, 0);
  assert.match(result.stderr, /\(libraries holdfast\)/);
  assert.deepEqual(readdirSync(cwd), []);
});
