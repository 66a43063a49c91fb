// The viewer's server on a recording that grows. Every request goes to a server that this file starts on loopback.
import assert from "node:assert/strict";
import { test } from "node:test";
import { holdfastJson } from "../support/command.mjs";
import { startHoard, withNames } from "../support/hoard.mjs";
import { until } from "../support/outside.mjs";
import { request, startView } from "../support/view.mjs";

async function startBoth(t, flags) {
  const hoard = await startHoard(t, flags);
  const view = await startView([hoard.file], withNames());
  t.after(() => view.stop());
  return { hoard, view };
}

const hasAllocated = (file, site) => holdfastJson(["top", file]).rows.some(({ name }) => name === site);

test("answers that were resumed again and again are those of the commands", async (t) => {
  const { hoard, view } = await startBoth(t, ["--rate", "1e-3"]);
  const routes = ["info", "top", "lifetimes", "memory", "memory/parts", "overview"];
  for (const verb of ["log", "churn"]) {
    for (const route of routes) assert.equal((await view.api(route)).running, true);
    await hoard.ask(`${verb} 20`);
    await until(() => hasAllocated(hoard.file, `Hoard.${verb}`));

    const held = await request(`${view.url}api/top`, { headers: { "Holdfast-Keep": "all" } });
    assert.doesNotMatch(held.body, new RegExp(`Hoard\\.${verb}"`));
    assert.ok((await view.api("top")).rows.some(({ name }) => name === `Hoard.${verb}`));
  }
  await hoard.finish();
  assert.deepEqual(await view.api("heap", { limit: 5 }), holdfastJson(["heap", hoard.file, "--limit", "5"]));
  for (const route of [...routes, "explain"])
    assert.deepEqual(await view.api(route), holdfastJson([route, hoard.file]), route);
});

test("a snapshot is taken only for a POST from the page itself", async (t) => {
  const { hoard, view } = await startBoth(t, ["--snapshot", "none"]);
  const { origin, pathname } = new URL(view.url);
  const path = `${pathname}api/snapshot`;
  const ask = (options) => request(view.url, { method: "POST", path, headers: { origin }, ...options });
  for (const [status, options] of [
    [405, { method: "GET" }],
    [405, { method: "HEAD" }],
    [405, { path: `${pathname}api/top` }],
    [403, { headers: {} }],
    [403, { headers: { origin: "null" } }],
    [403, { headers: { origin: "http://site.example" } }],
    [403, { headers: { origin: "http://site.example", host: "site.example" } }],
    [403, { path: `/${"0".repeat(32)}/api/snapshot` }],
    [400, { body: "x" }],
    [400, { path: `${path}?output=elsewhere` }],
    [404, { path: `${path}?file=1` }],
  ]) {
    assert.equal((await ask(options)).status, status, JSON.stringify(options));
  }
  assert.equal((await ask({ method: "GET" })).headers.allow, "POST");
  assert.deepEqual(hoard.info().snapshots, []);

  const { status, body } = await ask();
  assert.equal(status, 200, body);
  assert.equal(JSON.parse(body).pid, hoard.pid);
  assert.equal((await view.api("heap", { by: "owner" })).rows[0].name, "Hoard.sessions");

  await hoard.finish();
  const late = await ask();
  assert.equal(late.status, 404);
  assert.match(JSON.parse(late.body).error, /no program is writing to it/);
  assert.equal(hoard.info().snapshots.length, 1);
});
