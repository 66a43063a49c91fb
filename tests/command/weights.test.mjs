// Inputs whose samples are not all alike: perf's periods, fractions in folded stacks, and GHC's .prof reports.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { assertRefused, fixture, holdfastJson, holdfastText } from "../support/command.mjs";

const top = (input, ...flags) => holdfastJson(["top", "-", "--limit", "all", ...flags], { input });
const figures = ({ rows }, key) => Object.fromEntries(rows.map((row) => [row.name, row[key]]));
const script = (event, samples) =>
  samples
    .map(
      ([name, period], index) =>
        `app 7 10.00${index}000: ${period} ${event}:\n\t 40 ${name} (/app)\n\t 30 main (/app)\n\n`,
    )
    .join("");

test("a sample of perf weighs its period, and the error goes by the number of samples", () => {
  const samples = [1, 1, 8, 90].map((period) => ["startup", period]);
  samples.push(["work", 499_950], ["work", 499_950]);
  const cycles = top(script("cycles", samples), "--cpu");
  assert.equal(cycles.total_samples, 6);
  assert.ok(Math.abs(figures(cycles, "samples").work / 6 - 0.9999) < 1e-9);
  assert.ok(Math.abs(cycles.total_error_samples - 1.96 * Math.sqrt(6)) < 1e-6);
  assert.deepEqual(figures(top(script("cpu-clock", samples), "--cpu"), "time_ns"), { work: 999_900, startup: 100 });
});

test("folded counts may have fractions, unless the point may mark thousands", () => {
  const input = "app;main;parse 12.5\napp;main;emit 37.5\n";
  assert.deepEqual(figures(top(input, "--cpu"), "samples"), { emit: 37.5, parse: 12.5 });
  assert.match(holdfastText(["top", "-", "--cpu"], { input }), /On the CPU: 50 [\s\S]* 37\.5 .* 75\.0% {2}emit/);
  assert.deepEqual(figures(top("a;b 1.250\na;c 0.125\n", "--cpu"), "samples"), { b: 1.25, c: 0.125 });
  assert.match(top("a;b 12.500\na;c 7\n", "--cpu").warnings.join(), /line 1 .* separator of thousands/);
});

test("a short log is not taken for folded stacks", () => {
  for (const input of [
    "Listening on port 8080\nExited with status 1\n",
    "2026-03-01 12:00:01 up; workers 4\n2026-03-01 12:00:02 up; workers 5\n",
    "request done; elapsed 1.5\nrequest done; elapsed 2.5\n",
    "errors: 3\nwarnings: 12\n",
  ])
    assertRefused(["top", "-", "--cpu"], 1, /not a format that holdfast reads/, { input });
  assert.equal(top("parse 3\nemit 4\n", "--cpu").total_samples, 7);
});

const report = (name) => readFileSync(fixture("ghc", name), "latin1");

test("a report of +RTS -P has each stack's ticks and bytes", () => {
  const input = report("fib-exact.prof");
  const [, ticks, bytes] = input.match(/^fib .* (\d+) +(\d+)$/m).map(Number);
  const allocated = top(input);
  assert.deepEqual([allocated.exact, figures(allocated, "bytes")["Main.fib"]], [true, bytes]);
  assert.equal(allocated.total_bytes, Number(input.match(/total alloc = +([\d,]+)/)[1].replaceAll(",", "")));
  assert.equal(figures(top(input, "--cpu"), "time_ns")["Main.fib"], ticks * 1e6);
  assert.match(
    holdfastText(["tree", "-"], { input }),
    /MAIN[\s\S]*Main\.CAF[\s\S]*Main\.main[\s\S]*Main\.fib +Fib\.hs:2/,
  );
  for (const saved of [input.replaceAll("\n", "\r\n"), input.trimEnd(), `\ufeff${input}`])
    assert.deepEqual(top(saved), allocated);
});

test("a report of +RTS -p is rounded, says so, and knows nothing of what was live", () => {
  const input = report("fib.prof");
  const { rows, exact, warnings } = top(input);
  assert.deepEqual([rows[0].name, rows[0].percent, exact], ["Main.fib", 99.8, false]);
  assert.match(warnings.join(), /rounded to 0\.1%; \+RTS -P/);
  for (const command of [
    ["top", "-", "--at", "peak"],
    ["lifetimes", "-"],
    ["check", "-", "--max-peak", "1GB"],
  ])
    assertRefused(command, 1, /has only the total that each stack allocated/, { input });
  assert.equal(holdfastJson(["info", "-"], { input }).allocations, undefined);
  assertRefused(["top", "-"], 1, /indentation of line/, { input: input.replace(/^ +/gm, "") });
  assertRefused(["top", "-"], 1, /a second report starts/, { input: input + input });
  assertRefused(["top", "-"], 1, /ends before its tree/, { input: input.slice(0, 400) });
});

test("a census by type or by retainer speaks of those", () => {
  const census = (option) =>
    `JOB "app +RTS ${option} -i0.1"\nDATE "today"\nSAMPLE_UNIT "seconds"\nVALUE_UNIT "bytes"\nBEGIN_SAMPLE 0.1\nMap\t800\nEND_SAMPLE 0.1\n`;
  for (const [option, heading] of [
    ["-hy", "TYPE"],
    ["-hr -hcmain", "RETAINER"],
    ["-hc -hyMap", "FUNCTION"],
  ])
    assert.match(holdfastText(["top", "-"], { input: census(option) }), new RegExp(`% +${heading}\n`));
});
