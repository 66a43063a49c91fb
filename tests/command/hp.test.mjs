import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertRefused, corpus, fixture, holdfastJson, holdfastText } from "../support/command.mjs";
import { assertCensuses, innermostOfLabel } from "../support/ghc_events.mjs";

function parseCensuses(text) {
  const censuses = [...text.matchAll(/^BEGIN_SAMPLE (.*)\n([\s\S]*?)^END_SAMPLE/gm)].map(([, seconds, body]) => {
    const bands = {};
    for (const [, label, bytes] of body.matchAll(/^(.*)\t(\d+)$/gm)) {
      bands[innermostOfLabel(label)] = (bands[innermostOfLabel(label)] ?? 0) + Number(bytes);
    }
    return { time: Math.round(seconds * 1e9), bands };
  });
  return censuses.slice(1, -1);
}

const folder = corpus ? join(corpus, "ghc") : fixture("ghc");
for (const name of readdirSync(folder).filter((file) => file.endsWith(".hp"))) {
  test(`${name} gives its censuses`, () => {
    assertCensuses(join(folder, name), parseCensuses(readFileSync(join(folder, name), "utf8")));
  });
}

const profile = `JOB "app +RTS -hc"
DATE "Fri Dec 25 05:24 2026"
SAMPLE_UNIT "seconds"
VALUE_UNIT "bytes"
BEGIN_SAMPLE 0.00
END_SAMPLE 0.00
BEGIN_SAMPLE 0.50
(12)</>/café/main.\\/main\t600
MARK\t24
Map k 2\t100
END_SAMPLE 0.50
MARK 0.75
BEGIN_SAMPLE 1.00
END_SAMPLE 1.00
BEGIN_SAMPLE 1.50
(13)</>/main\t200
END_SAMPLE 1.50
BEGIN_SAMPLE 2.00
END_SAMPLE 2.00
`;
const ask = (input, command, ...flags) => holdfastJson([command, "-", ...flags], { input });

test("a numbered label is a stack, whatever its names hold", () => {
  assert.deepEqual(
    ask(profile, "tree").nodes.map(({ name, depth }) => `${depth} ${name}`),
    ["0 <all>", "1 main", "2 main.\\", "3 café", "4 </>", "1 Map k 2", "1 MARK"],
  );
});

test("a moment has the latest census, and only the closing empty one is ignored", () => {
  const bytesAt = (moment) => ask(profile, "top", "--at", moment).total_bytes;
  assert.deepEqual(["499ms", "mark", "1.2s", "end"].map(bytesAt), [0, 724, 0, 200]);
  assert.match(holdfastText(["top", "-"], { input: profile }), /^Live at the peak \(500 ms\): 724 B, exact/);
  assert.equal(ask(profile, "diff", "--from", "peak").rows.at(-1).delta_bytes, -400);
});

test("other ways of writing a profile give the same answer", () => {
  const variants = [
    profile.replaceAll("\n", "\r\n"),
    `\ufeff\n${profile.replaceAll("\n", " \n\n")}`,
    profile.replaceAll("\t", "  "),
    profile.replace(/^(?=.)/gm, "\t"),
    profile.replace(/(\d)\.(\d)/g, "$1,$2"),
    profile.trimEnd(),
    Buffer.from(`\ufeff${profile}`, "utf16le"),
  ];
  const expected = ask(profile, "tree", "--at", "0.9s");
  for (const variant of variants) assert.deepEqual(ask(variant, "tree", "--at", "0.9s"), expected);
  const inLatin1 = ask(Buffer.from(profile, "latin1"), "tree", "--at", "0.9s");
  assert.deepEqual(inLatin1, JSON.parse(JSON.stringify(expected).replaceAll("é", "\ufffd")));
});

test("a cut or strange profile says what was left out", () => {
  const cut = ask(profile.slice(0, profile.indexOf("END_SAMPLE 1.50") - 2), "top", "--at", "end");
  assert.deepEqual([cut.total_bytes, cut.warnings.length], [0, 1]);
  assert.match(cut.warnings[0], /starts at line 15 has no END_SAMPLE/);
  assert.match(ask(profile.replace("\t600", "\t6 000"), "top").warnings.join(), /line 8/);
});

test("what cannot be read or answered is refused", () => {
  const refuse = (input, flags, message) => assertRefused(["top", "-", ...flags], 1, message, { input });
  refuse(profile.replace('"bytes"', '"words"'), [], /line 4 gives the unit "words"/);
  refuse(profile.replace("BEGIN_SAMPLE 1.50", "BEGIN_SAMPLE soon"), [], /line 15 has "soon" for a time/);
  refuse(profile + profile, [], /a second profile starts at line 20/);
  refuse(profile, ["--lifetime", "1s.."], /censuses of the heap, not allocations.*--at/);
});
