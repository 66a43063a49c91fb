// CPU profiles from other tools: perf script output and folded stacks.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertRefused, holdfastJson, holdfastText } from "../support/command.mjs";

const folded = `# two spellings of one function, and a name with blanks
main;camlMain__entry;camlStdlib__List__map_12;camlMain__caf\u00e9_7 30
main;camlMain.entry;camlStdlib__List.map_90+0x1f 10
main;do_syscall_64_[k] 4
main;parse args (cli.py:12) 6.0
`;

const script = `# ========
# captured on    : Fri Dec 25 06:32:00 2026
#
my prog 2 700/701 [001]  10.000100:    1000000 cpu-clock:ppp: 
\t    55d0 Stdlib.List.map_12+0x8 (/opt/my prog (deleted))
  list.ml:86
\t    55e0 camlMain.run_7+0x10 (/opt/my prog (deleted))
\t    55f0 main+0x7 (/opt/my prog (deleted))

my prog 2 700/702 [000]  10.001100:    1000000 cpu-clock:ppp: 
\t    7f00 [unknown] (/usr/lib/libz.so.1)
\t    55e0 camlMain.run_7+0x10 (/opt/my prog (deleted))

my prog 2 700/701 [001]  10.001500:          1 page-faults: 
\t    55f0 main+0x7 (/opt/my prog (deleted))

   other 800/800 [001]  10.002100:    1000000 cpu-clock:ppp:      55d0 Stdlib.List.map_12+0x8 (/bin/other)
`;

const utf16 = (text) => Buffer.from(text, "utf16le");
const savings = {
  "as written": (text) => text,
  "with CRLF": (text) => text.replaceAll("\n", "\r\n"),
  "with CR": (text) => text.replaceAll("\n", "\r"),
  "without a last line end": (text) => text.trimEnd(),
  "with a byte order mark and blank lines": (text) => `\ufeff\n${text}\n\n`,
  "with spaces for tabs": (text) => text.replaceAll("\t", "    "),
  "in UTF-16 by PowerShell": (text) => utf16(`\ufeff${text.replaceAll("\n", "\r\n")}`),
  "in big-endian UTF-16": (text) => utf16(`\ufeff${text}`).swap16(),
};

const top = (input, ...flags) => holdfastJson(["top", "-", "--cpu", "--limit", "all", ...flags], { input });
const samples = (answer) =>
  Object.fromEntries(answer.rows.filter((row) => row.samples).map((row) => [row.name, row.samples]));

test("a control character is named at the start of a file, and does not end a name later", () => {
  assertRefused(["info", "-"], 1, /Nor is it text, as byte 7 is 0x00/, { input: "main;be\0fore 3\n" });
  const input = `${"main;f 1\n".repeat(500)}main;f\0g 3\n`;
  assert.deepEqual(samples(top(input)), { f: 500, "f\ufffdg": 3 });
});

test("text is taken as its bytes, and UTF-16 that is unmarked or broken is refused with the cause", () => {
  const input = Buffer.from(folded, "latin1");
  assert.equal(samples(top(input))["Main.caf\ufffd"], 30);
  assert.match(holdfastText(["top", "-", "--cpu"], { input }), /Main\.caf\\xe9/);
  assertRefused(["info", "-"], 1, /byte 1 is 0x00; UTF-16 needs a byte order mark/, { input: utf16(folded) });
  assertRefused(["info", "-"], 1, /standard input: it is marked as UTF-16, but has half of a surrogate pair/, {
    input: utf16("\ufeffmain;\udc00 3\n"),
  });
  assert.deepEqual(samples(top(utf16("\ufeffmain;f 3\nmain;\ud83d\ude00").subarray(0, -1))), { f: 3 });
});

test("a name that the export joined to its number comes back with its blank", () => {
  assert.deepEqual(samples(top("Cache;tag 0, size\u00a02 7\nCache;string 1\n")), { "tag 0, size 2": 7, string: 1 });
});

test("perf script's output that is cut inside a frame does not invent a function", () => {
  const answer = top(script.slice(0, script.indexOf("known]")));
  assert.deepEqual(samples(answer), { "Stdlib__List.map": 1, "<incomplete stack>": 1 });
  assert.match(answer.warnings.join(), /ends inside the frame on line 11; left it out/);
});

for (const [how, save] of Object.entries(savings)) {
  test(`folded stacks ${how}`, () => {
    const answer = top(save(folded));
    assert.deepEqual(samples(answer), {
      "Main.caf\u00e9": 30,
      "Stdlib__List.map": 10,
      "parse args": 6,
      do_syscall_64: 4,
    });
    assert.deepEqual(answer.warnings, []);
  });

  test(`perf script ${how}`, () => {
    const answer = top(save(script));
    assert.deepEqual(samples(answer), { "Stdlib__List.map": 2, "[libz.so.1]": 1 });
    assert.equal(answer.warnings.length, 1);
    assert.match(answer.warnings[0], /read only the samples of cpu-clock:ppp; left out 1 /);
  });
}

test("perf script has processes, lines and incomplete stacks", () => {
  const { format, cpu } = holdfastJson(["info", "-"], { input: script });
  assert.deepEqual([format, cpu.samples, cpu.complete_stacks], ["perf", 3, 1]);
  assert.equal(top(script, "--process", "700").total_samples, 2);
  assert.equal(top(script, "--focus", "incomplete").total_samples, 2);
  assert.ok(top(script, "--by", "line").rows.some((row) => row.name.includes("list.ml:86")));
});

test("lines are read whole across blocks", () => {
  const line = `${"\u{1f600}\u00e9;".repeat(7)}leaf 1\r\n`;
  for (const save of [(text) => text, utf16]) {
    const answer = top(save(`\ufeff${line.repeat(30_000)}`));
    assert.deepEqual([samples(answer), answer.warnings], [{ leaf: 30_000 }, []]);
  }
});

test("a count that could be misread is skipped with its line number", () => {
  const answer = top("a;b 5\na;c 1,234\na;d 7\na;e 1.000\na;f 1\n");
  assert.equal(answer.total_samples, 13);
  assert.match(answer.warnings[0], /line 2 \("a;c 1,234"\) is not a stack .*; skipped 2 such lines/);
});

test("differential stacks and input past a limit are refused", () => {
  assertRefused(["top", "-", "--cpu"], 1, /two numbers/, { input: "a;b 5 6\na;c 1 2\n" });
  assertRefused(["top", "-", "--cpu"], 1, /line 2 has over 65536 frames/, {
    input: `a 1\n${"a;".repeat(70_000)}b 1\n`,
  });
  assertRefused(["top", "-", "--cpu"], 1, /line 2 is longer than 16 MiB/, { input: `a;b 1\n${"a".repeat(17 << 20)}` });
});
