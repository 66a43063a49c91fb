// Reports and the viewer's server on a linked program that still runs.
import assert from "node:assert/strict";
import { test } from "node:test";
import { obedient, startRecorded } from "../record/control/support.mjs";
import { holdfastJson } from "../support/command.mjs";
import { request, startView } from "../support/view.mjs";
import { windowsCompilers } from "../support/windows.mjs";

const MB = 1e6;

test("the viewer follows the peak, which it leaves free to be replaced, and takes a snapshot", async (t) => {
  const program = await startRecorded(t, [obedient(windowsCompilers[0], "linked")], ["--rate", "1e-3"]);
  await program.ask("keep first 4");
  const view = await startView([program.file]);
  t.after(() => view.stop());
  async function growPeakPast(bytes) {
    for (;;) {
      const { snapshots, running, warnings } = await view.api("info");
      assert.deepEqual([running, warnings], [true, []]);
      if (snapshots[0]?.total_bytes > bytes) return snapshots[0].total_bytes;
      await program.ask("keep first 2");
    }
  }
  const peak = await growPeakPast((await growPeakPast(4 * MB)) + MB);
  assert.ok(holdfastJson(["heap", program.file]).total_bytes > peak - MB);

  const headers = { origin: new URL(view.url).origin };
  const { status, body } = await request(`${view.url}api/snapshot`, { method: "POST", headers });
  assert.equal(status, 200, body);
  assert.ok((await view.api("heap", { at: "request" })).total_bytes > peak - MB);

  await program.finish();
  assert.deepEqual(await view.api("info"), holdfastJson(["info", program.file]));
});
