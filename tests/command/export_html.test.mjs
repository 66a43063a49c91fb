// The page that `export --to html` writes. tests/browser opens one.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { fixture, holdfastJson, holdfastText } from "../support/command.mjs";
import { renamedTrace } from "../support/renamed_trace.mjs";
import { exportedAnswers } from "../support/view.mjs";

const exportPage = (path) => holdfastText(["export", path, "--to", "html", "-o", "-"]);
const COMPILER = fixture("memtrace", "ocamlopt-5.3-column-overflow.ctf.zst");
const page = exportPage(COMPILER);

test("the page holds the commands' answers and the file's warnings, and says what it lacks", () => {
  const { answers, left_out } = exportedAnswers(page);
  assert.deepEqual(answers.files.files[0].info, holdfastJson(["info", COMPILER]));
  assert.deepEqual(
    answers["top?at=peak&by=line"],
    holdfastJson(["top", COMPILER, "--at", "peak", "--by", "line", "--inclusive", "--limit", "100"]),
  );
  assert.ok(answers.overview.warnings.length > 0);
  assert.match(left_out.join(" "), /without filters or source text/);
});

test("the page loads nothing, and its policy allows only its own script and style", () => {
  const [, style] = page.match(/<style>(.*?)<\/style>/s);
  const [, script] = page.match(/<script>(.*?)<\/script>/s);
  const [, policy] = page.match(/http-equiv="Content-Security-Policy" content="([^"]*)"/);
  const hash = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
  assert.match(policy, /^default-src 'none'/);
  assert.ok(policy.endsWith(`; script-src ${hash(script)}; style-src ${hash(style)}`), policy);
  assert.doesNotMatch(page.replace(script, ""), /\b(src|href)="(?!data:,")/);
});

test("a function named like a tag stays text", () => {
  const name = "</script><!--&+%#?";
  const hostile = exportPage(renamedTrace({ "Stdlib__Bytes.make": name }));
  assert.equal(hostile.match(/<\/?script|<!--/g).length, 4);

  const { answers } = exportedAnswers(hostile);
  const functions = Object.keys(answers).map((key) => new URLSearchParams(key.split("?")[1]).get("function"));
  assert.ok(answers.top.rows.some((row) => row.name === name));
  assert.ok(functions.includes(name));
});

test("the same file gives the same page", () => {
  assert.ok(exportPage(COMPILER) === page);
});
