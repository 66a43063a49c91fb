// `holdfast watch` on a linked program.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { control, obedient, startRecorded } from "../record/control/support.mjs";
import { holdfastJson } from "../support/command.mjs";
import { watchJson } from "../support/watch.mjs";
import { holdfastInConsole, windowsCompilers, windowsPath } from "../support/windows.mjs";

const start = (t, flags) =>
  startRecorded(t, [obedient(windowsCompilers[0], "linked")], ["--snapshot", "none", ...flags]);

test("it finds a program by its pid, and shows what grows and who owns it until the end", async (t) => {
  const program = await start(t, ["--rate", "1e-3"]);
  const [{ pid }] = holdfastJson(["info", program.file]).processes;
  const watch = watchJson(t, pid);
  await watch.until(
    (report) => /Obedient\.first/.test(report.growth?.sites[0]?.function),
    () => program.ask("keep first 1"),
  );
  control(pid, "snapshot", "before");
  await program.ask("keep second 4");
  control(pid, "snapshot", "after");
  const { snapshot } = await watch.until((report) => report.snapshot?.name === "after");
  assert.match(snapshot.owners[0].name, /^Obedient/);
  assert.ok(snapshot.owners[0].delta_bytes >= 4e6);

  // Wine's console shows the escapes that Windows's obeys.
  const { status, screen } = holdfastInConsole(`watch "${windowsPath(program.file)}" --count 2 --interval 100ms`);
  assert.equal(status, 0);
  assert.match(screen, /Resident .* max .*Owners at .*Next: holdfast explain/s);

  await program.finish();
  assert.equal((await watch.end()).running, false);
});

test("it does not keep a recording from being rotated", async (t) => {
  const program = await start(t, ["--rate", "1e-2", "--max-size", "1MB"]);
  const watch = watchJson(t, program.file);
  await watch.until((report) => report.running);
  while (!existsSync(program.file.replace(/holdfast$/, "older.holdfast"))) await program.ask("keep first 1");
  await program.finish(/^(.*will exceed its cap.*\n)?$/);
  assert.equal((await watch.end()).live_bytes, holdfastJson(["top", program.file, "--at", "end"]).total_bytes);
});
