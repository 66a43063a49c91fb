// `holdfast watch` in a real terminal.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { startHoard, withNames } from "../support/hoard.mjs";
import { openTerminal } from "../support/watch.mjs";

const KEYS = /^ {2}s snapshot {3}q quit/m;
const lastLine = (screen) => screen.split("\n").at(-2);
const widthOf = (screen, start) => [...screen.split("\n").find((line) => line.startsWith(start))].length;

describe("the screen", { concurrency: true }, () => {
  test("it shows a leak, takes snapshots, follows its size, and stays when the program ends", async (t) => {
    const hoard = await startHoard(t, ["--rate", "1e-3", "--snapshot", "none"]);
    const terminal = await openTerminal(t, withNames().env);
    const modes = terminal.modes();
    terminal.type(`"$H" watch ${hoard.pid} --interval 100ms; echo "status $?"`);
    const first = await terminal.until(/Sites that grow.*\n.*SITE.*\n {2}Hoard\.login {2}hoard\.ml:\d+ .* \+\d/, () =>
      hoard.ask("keep 1"),
    );
    assert.match(first, new RegExp(`pid ${hoard.pid}, running`));
    assert.match(first, /^ {2}Resident +[\d.]+ MB {2}[ ▁-█]+ {2}max [\d.]+ MB\n {2}Live +[\d.]+ MB {2}[ ▁-█]+ {2}max/m);
    assert.match(first, /GC share unknown \(record with --timeline\)/);
    assert.match(first, /Owners: unknown until there is a snapshot/);

    terminal.press("Up", "s");
    await terminal.until(/^ {2}Hoard\.sessions {2}hoard\.ml:\d+ +[\d.]+ MB +\? {2}Hashtbl of/m);
    await hoard.ask("log 3");
    terminal.press("s");
    await terminal.until(/^ {2}Hoard\.journal {2}hoard\.ml:\d+ +3\.00 MB +\+3\.00 MB/m);
    assert.equal(hoard.info().snapshots.length, 2);

    for (const [columns, rows] of [
      [100, 30],
      [80, 12],
      [80, 24],
    ]) {
      terminal.resize(columns, rows);
      const fits = (screen) =>
        /^ {2}\S+, pid/.test(screen) &&
        KEYS.test(lastLine(screen)) &&
        /^ {2}Resident.* MB$/m.test(screen) &&
        Math.abs(widthOf(screen, "  Resident") - (columns - 1.5)) < 1;
      await terminal.until(fits);
    }

    await hoard.finish();
    const last = await terminal.until(/^status 0$/m);
    assert.match(last, /Hoard\.sessions .*Next: holdfast explain/s);
    assert.deepEqual(terminal.modes(), modes);
  });

  test("every way out restores the terminal, also while a snapshot is awaited", async (t) => {
    const hoard = await startHoard(t, ["--snapshot", "none"]);
    const terminal = await openTerminal(t);
    const modes = terminal.modes();
    const isRestored = () => isDeepStrictEqual(terminal.modes(), modes);
    async function leave(status, act) {
      terminal.type(`clear; ulimit -c 0; "$H" watch ${hoard.file}`);
      await terminal.until(KEYS);
      assert.ok(!isRestored());
      await act();
      await terminal.until((screen) => !terminal.job() && !KEYS.test(screen));
      assert.deepEqual(terminal.modes(), modes);
      terminal.type('echo "status $?"');
      await terminal.until(new RegExp(`status ${status}$`, "m"));
    }

    await leave(0, () => terminal.press("q"));
    await leave(130, () => terminal.press("C-c"));
    await leave(131, () => terminal.press("C-\\"));
    await leave(143, () => process.kill(terminal.job(), "SIGTERM"));
    await leave(134, () => process.kill(terminal.job(), "SIGABRT"));
    await leave(0, async () => {
      for (let round = 0; round < 2; round++) {
        terminal.press("C-z");
        await terminal.until((screen) => isRestored() && screen.split("Stopped").length === round + 2);
        terminal.type("fg");
        await terminal.until(KEYS);
      }
      terminal.press("q");
    });

    // A stopped program does not answer.
    process.kill(hoard.pid, "SIGSTOP");
    await leave(0, async () => {
      terminal.press("s");
      await terminal.until(/Taking a snapshot|does not answer|did not answer/);
      terminal.press("q");
    }).finally(() => process.kill(hoard.pid, "SIGCONT"));
  });
});
