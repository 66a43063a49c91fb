// The viewer's answers about GHC's heap censuses.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { fixture, holdfastJson } from "../support/command.mjs";
import { startView } from "../support/view.mjs";

const profile = fixture("ghc", "leak-hc.hp");
let view;
before(async () => {
  view = await startView([profile]);
});
after(() => view.stop());

test("the overview names the band that grows, and adds up no censuses", async () => {
  const { findings } = await view.api("overview");
  assert.deepEqual(
    findings.map(({ kind, site }) => [kind, site]),
    [
      ["peak", undefined],
      ["growth", "payload.xs"],
      ["site", "payload.xs"],
    ],
  );
});

test("a table is of the largest census, and a filtered chart of them all", async () => {
  assert.equal((await view.api("top")).total_bytes, holdfastJson(["info", profile]).census.peak_bytes);
  assert.equal((await view.api("memory")).filtered, null);

  const { filtered } = await view.api("memory", { focus: "keepRef" });
  for (const at of ["10ms", "peak"]) {
    assert.ok(filtered.includes(holdfastJson(["top", profile, "--focus", "keepRef", "--at", at]).total_bytes), at);
  }
});
