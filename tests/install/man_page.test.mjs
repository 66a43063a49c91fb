import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { holdfastText } from "../support/command.mjs";
import { runTool } from "../support/ocaml.mjs";
import { commands, installBuild } from "./declared.mjs";

const prefix = installBuild();
const source = join(prefix, "share/man/man1/holdfast.1");
const env = { PATH: `${prefix}/bin:${process.env.PATH}`, LANG: "C.UTF-8", MANWIDTH: "120" };
const man = spawnSync("man", ["--warnings=w", "holdfast"], { env, encoding: "utf8" });
const squeeze = (text) => text.replace(/\s+/g, " ");

test("man finds the page from PATH alone, and groff has no warning", () => {
  assert.equal(runTool("man", ["--where", "holdfast"], { env }).trim(), source);
  assert.equal(man.stderr, "");
  assert.ok(man.stdout.includes(holdfastText(["--version"]).trim()));
  assert.match(runTool("lexgrog", [source]), /"holdfast - show what occupies a program's heap/);
});

test("the page says all that each command's help says", () => {
  const page = squeeze(man.stdout);
  const sections = man.stdout.split(/^ {3}(?=holdfast \S+ \[OPTIONS\])/m).map(squeeze);
  assert.equal(sections.length, commands.length + 1);
  for (const { name, summary, help, options, examples } of commands) {
    const own = sections.find((section) => section.startsWith(`holdfast ${name} `));
    const description = help.slice("Usage: ".length, help.indexOf("\nOptions:"));
    assert.ok(page.includes(`${name} ${summary}`), name);
    for (const text of [description, ...examples]) {
      assert.ok(own.includes(squeeze(text)), text);
    }
    for (const option of options) {
      assert.match(own, new RegExp(` ${option.flag}[ ,.]`));
      assert.ok(page.includes([option.flag, option.value, option.help].filter(Boolean).join(" ")), option.flag);
    }
  }
});
