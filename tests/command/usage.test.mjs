// The command line itself: help, wrong usage and suggestions.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertRefused, fixture, holdfast, holdfastText } from "../support/command.mjs";

const trace = fixture("memtrace/rate1-5.3.ctf");

test("every command has help with examples that fits 120 columns", () => {
  const listed = holdfastText(["--help"]).split("Commands:\n")[1].split("\n\n")[0];
  const commands = listed.split("\n").map((line) => line.trim().split(" ")[0]);
  assert.ok(commands.includes("top"));
  for (const command of commands) {
    const help = holdfastText([command, "--help"]);
    assert.match(help, new RegExp(`^Usage: holdfast ${command} [^]*\nExamples:\n.*holdfast ${command}`));
    assert.deepEqual(
      help.split("\n").filter((line) => line.length > 120),
      [],
    );
  }
  assert.equal(holdfastText(["help", "top"]), holdfastText(["top", "-h"]));
  assert.match(holdfastText(["--version"]), /^holdfast \d+\.\d+\.\d+\n$/);
});

test("wrong usage exits with 2 and suggests what was meant", () => {
  assertRefused([], 2, /Commands:/);
  assertRefused(["tpo", trace], 2, /did you mean "top"/);
  assertRefused([trace], 2, /a command comes first/);
  assertRefused(["top", trace, "--limt=3"], 2, /no flag --limt; did you mean --limit/);
  assertRefused(["top", trace, "-json"], 2, /did you mean --json/);
  assertRefused(["top", trace, "--by", "fucntion"], 2, /did you mean "function"/);
  assertRefused(["top", trace, "--limit"], 2, /--limit needs a value/);
  assertRefused(["top", trace, "--limit", "-1"], 2, /whole number/);
  assertRefused(["top", trace, "--limit", "1", "--limit", "2"], 2, /only once/);
  assertRefused(["top", trace, "--json=yes"], 2, /takes no value/);
  assertRefused(["top", trace, "--focus", "(fun"], 2, /not a regular expression/);
  assertRefused(["top"], 2, /too few arguments/);
});

test("flags may stand before or after the file", () => {
  assert.equal(holdfastText(["top", "--limit=2", "--", trace]), holdfastText(["top", trace, "--limit", "2"]));
});

test("there is colour only on request when the output is not a terminal", () => {
  assert.ok(!holdfastText(["top", trace]).includes("\x1b"));
  assert.ok(holdfastText(["top", trace, "--color", "always"]).includes("\x1b[0;"));
});

test("an argument cannot put an escape sequence on the terminal", () => {
  assert.match(holdfast(["info", "\x1b[2J"]).stderr, /^holdfast: \\x1b\[2J: /);
});
