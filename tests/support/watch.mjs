// Runs `holdfast watch`: with its JSON read line by line, or in a terminal of tmux's.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { binary, spawnHoldfast } from "./command.mjs";
import { temporaryDirectory } from "./files.mjs";

const PATIENCE_MS = 180_000;

/** `until` gives the next report that meets a condition, and calls `meanwhile` after each that does not. */
export function watchJson(t, operand, options = {}) {
  const child = spawnHoldfast(["watch", `${operand}`, "--json", "--interval", "50ms"], options);
  const closed = once(child, "close");
  t.after(() => child.kill());
  let errors = "";
  child.stderr.on("data", (text) => {
    errors += text;
  });
  const reports = [];
  let hasEnded = false;
  createInterface(child.stdout)
    .on("line", (line) => reports.push(JSON.parse(line)))
    .on("close", () => {
      hasEnded = true;
    });

  async function until(condition, meanwhile = () => {}) {
    const deadline = Date.now() + PATIENCE_MS;
    for (let seen = reports.length; ; await sleep(20)) {
      const found = reports.slice(seen).find(condition);
      if (found) return found;
      assert.ok(!hasEnded && Date.now() < deadline, `${condition}\n${JSON.stringify(reports.at(-1))}\n${errors}`);
      if (reports.length === seen) continue;
      seen = reports.length;
      await meanwhile();
    }
  }

  /** Its last report, once it has ended well. */
  async function end() {
    assert.deepEqual(await closed, [0, null], errors);
    return reports.at(-1);
  }
  return { pid: child.pid, reports, until, end };
}

/** An interactive shell in a terminal of 80 by 24, whose server has a socket of its own and ends with the test. */
export async function openTerminal(t, env = {}) {
  const directory = temporaryDirectory();
  const variables = {
    ...process.env,
    HOLDFAST_NAMES: "installed",
    ...env,
    TMUX: "",
    PS1: "$ ",
    HISTFILE: "",
    H: binary,
  };
  const tmux = (...args) =>
    execFileSync("tmux", ["-u", "-S", join(directory, "socket"), "-f", "/dev/null", ...args], {
      encoding: "utf8",
      env: variables,
    });

  // This shell, unlike Bash, leaves the terminal's modes as a job has left them.
  tmux("new-session", "-d", "-x", "80", "-y", "24", "-c", directory, "env PS1='$ ' dash -i");
  t.after(() => existsSync(directory) && tmux("kill-server"));
  const screen = () => tmux("capture-pane", "-p");
  const state = (format) => tmux("display-message", "-p", format).trim();

  async function until(condition, meanwhile = () => {}) {
    const deadline = Date.now() + PATIENCE_MS;
    for (let text = screen(); ; text = screen()) {
      if (condition instanceof RegExp ? condition.test(text) : condition(text)) return text;
      assert.ok(Date.now() < deadline, `${condition}\n${text}`);
      await meanwhile();
      await sleep(50);
    }
  }

  await until(/^\$/);
  const shell = state("#{pane_pid}");
  return {
    until,
    press: (...keys) => tmux("send-keys", ...keys),
    type: (line) => tmux("send-keys", "-l", `${line}\n`),
    resize: (columns, rows) => tmux("resize-window", "-x", `${columns}`, "-y", `${rows}`),
    job: () => Number(readFileSync(`/proc/${shell}/task/${shell}/children`, "utf8").split(" ")[0]),

    /** All that a program on the whole screen must put back. */
    modes: () => [
      state("#{alternate_on} #{cursor_flag} #{wrap_flag}"),
      execFileSync("stty", ["-g", "-F", state("#{pane_tty}")], { encoding: "utf8" }),
    ],
  };
}

/** Has a hoard with a cap allocate until it has begun so many new parts, or more. */
export async function rotate(hoard, times) {
  const starts = new Set();
  while (starts.size <= times) {
    const bytes = await readFile(hoard.file).catch(() => "");
    if (bytes.length >= 40) starts.add(bytes.toString("hex", 0, 40));
    await hoard.ask("churn 5");
  }
}
