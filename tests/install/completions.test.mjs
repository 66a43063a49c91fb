// Types lines with tabs into real shells on a terminal, and looks at the arguments that holdfast would get.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fixture, holdfast } from "../support/command.mjs";
import { runTool, temporaryDirectory } from "../support/ocaml.mjs";
import { commands, installBuild } from "./declared.mjs";

const prefix = installBuild();
const share = join(prefix, "share");

// Each shell finds its script as docs/install.md says.
const shells = {
  "bash with bash-completion": { start: "bash --norc -i", setUp: "source /usr/share/bash-completion/bash_completion" },
  "bash alone": { start: "bash --norc -i", setUp: `source ${share}/bash-completion/completions/holdfast` },
  zsh: {
    start: "zsh -f -i",
    setUp: `fpath=(${share}/zsh/site-functions $fpath); autoload -U compinit; compinit -u -D`,
  },
  fish: { start: "fish -i", setUp: "" },
};

function makeHome() {
  const home = temporaryDirectory();
  // Without the second, fish leaves a process behind that reads every man page.
  for (const directory of ["bin", ".local/share/fish/generated_completions", "work/sources"]) {
    mkdirSync(join(home, directory), { recursive: true });
  }
  for (const file of ["server.holdfast", "two words.ctf", "sound.txt"]) {
    writeFileSync(join(home, "work", file), "");
  }
  for (const program of ["bin/holdfast", "bin/unusual-server", "work/local.exe"]) {
    writeFileSync(join(home, program), '#!/bin/sh\nIFS="|"; echo "$*" >>"$HOME/typed"\n', { mode: 0o755 });
  }
  return home;
}

/** What each line became, with | between its words. zsh puts = after a flag where the others put a space. */
function type({ start, setUp }, lines) {
  const home = makeHome();
  const env = {
    HOME: home,
    PATH: `${home}/bin:${process.env.PATH}`,
    XDG_DATA_DIRS: share,
    TERM: "vt100",
    LANG: "C.UTF-8",
  };
  const input = [setUp, ...lines.map((line) => `holdfast ${line}`), "exit 0", ""].join("\n");
  runTool("script", ["--quiet", "--command", start, "/dev/null"], {
    cwd: join(home, "work"),
    env,
    input,
    timeout: 120_000,
  });
  const typed = readFileSync(join(home, "typed"), "utf8").trimEnd().split("\n");
  return typed.map((line) => line.replace(/(--[a-z-]+)=/g, "$1|").replace(/\/$/, ""));
}

function assertCompletes(shell, cases) {
  const typed = type(shell, Object.keys(cases));
  assert.deepEqual(typed, Object.values(cases));
}

/** A word that is not the start of another is ended by a tab, if the shell knows it. */
function endedByTab(before, words) {
  const unambiguous = words.filter((word) => !words.some((other) => other !== word && other.startsWith(word)));
  return unambiguous.map((word) => [[...before, `${word}\tX`].join(" "), [...before, word, "X"].join("|")]);
}

for (const [name, shell] of Object.entries(shells)) {
  test(`${name} completes values, files and programs`, () => {
    assertCompletes(shell, {
      "--vers\t": "--version",
      "help tre\t": "help|tree",
      "top --by mo\t": "top|--by|module",
      "top --by=mo\t": "top|--by|module",
      "heap --by si\t": "heap|--by|site",
      "top --by ro\t": "top|--by|ro",
      "export --to htm\t": "export|--to|html",
      "top ser\t": "top|server.holdfast",
      "top --json tw\t --so\tinc\t": "top|--json|two words.ctf|--sort|inclusive",
      "top --limit ser\t": "top|--limit|ser",
      "export -o ser\t": "export|-o|server.holdfast",
      "view --source so\t": "view|--source|sources",
      "snapshot ser\t": "snapshot|ser",
      "run unusual-s\t": "run|unusual-server",
      "run --snapshot every=1s -o out -- unusual-s\t ser\t":
        "run|--snapshot|every=1s|-o|out|--|unusual-server|server.holdfast",
      "run -- ./loc\t": "run|--|./local.exe",
      "run ./local.exe --timel\t": "run|./local.exe|--timel",
    });
  });

  test(`${name} knows every command and flag`, () => {
    const flags = commands.flatMap((command) =>
      endedByTab(
        [command.name],
        command.options.map((option) => option.flag),
      ),
    );
    assertCompletes(
      shell,
      Object.fromEntries([
        ...endedByTab(
          [],
          commands.map((command) => command.name),
        ),
        ...flags,
      ]),
    );
  });
}

test("the words offered for a flag are those that it accepts", () => {
  const script = readFileSync(join(share, "bash-completion/completions/holdfast"), "utf8");
  const offers = [...script.matchAll(/'(top|tree) (--\S+)'\) offer=words choices='(.*)'/g)];
  assert.ok(offers.length > 0);
  for (const [, command, flag, words] of offers) {
    const { stderr } = holdfast([command, fixture("memtrace/rate1-5.3.ctf"), flag, "?"]);
    const accepted = stderr.match(/ takes (.*), not /)[1].split(/, | or /);
    assert.deepEqual(accepted.sort(), words.split(" ").sort());
  }
});
