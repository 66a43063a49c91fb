// Today's server against each release's, on every route and parameter.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { binary } from "../support/command.mjs";
import { request, startView } from "../support/view.mjs";
import { withoutHandles } from "./answers.mjs";
import { SHOP } from "./cases.mjs";
import { Comparison, isWanted } from "./compare.mjs";
import { inputsOf } from "./inputs.mjs";
import { digest, releases } from "./releases.mjs";
import { visitsFor } from "./requests.mjs";

const WRONG_PARAMETER = 400;
const sources = ["answers.mjs", "cases.mjs", "requests.mjs", "routes.test.mjs"];
const method = digest(sources.map((name) => readFileSync(new URL(name, import.meta.url), "utf8")).join(""));

/** Each request's status and body, by its label. The words of a refused parameter may list more choices than they did. */
async function transcript(program, cwd, { args, browse }) {
  const view = await startView(args, { binary: program, cwd });
  const answers = {};
  await browse(async (route, query, label = query) => {
    const { status, body: text } = await request(`${view.url}api/${route}?${query}`);
    const body = JSON.parse(text);
    const kept = status === WRONG_PARAMETER ? { error: typeof body.error } : withoutHandles(body);
    answers[`${route}?${label}`] = { status, body: kept };
    return body;
  });
  await view.stop();
  return answers;
}

/** As ROUTE?PARAMETER. A server lists a route's parameters when it refuses one. */
async function declaredParameters(release, cwd) {
  const view = await startView([SHOP], { binary: release.binary, cwd });
  const declared = [];
  for (const route of release.routePaths) {
    const { error } = JSON.parse((await view.ask(route, { nothing: "" })).body);
    declared.push(
      ...error
        .split("it takes: ")[1]
        .match(/[a-z-]+/g)
        .map((name) => `${route}?${name}`),
    );
  }
  await view.stop();
  return declared;
}

for (const release of releases) {
  const inputs = await inputsOf(release);
  const visits = visitsFor(inputs.all);
  const oldTranscript = (visit) =>
    release.remembered([method, visit.args, inputs.digestOf(visit.args)], () =>
      transcript(release.binary, inputs.folder, visit),
    );

  test(`routes: as in ${release.commit}`, async (context) => {
    const comparison = new Comparison(release, "routes");
    for (const visit of visits) {
      const labelOf = (asked) => `view ${visit.args.join(" ")}: ${asked}`;
      const old = Object.entries(await oldTranscript(visit)).filter(([asked]) => isWanted(labelOf(asked)));
      const today = old.length > 0 ? await transcript(binary, inputs.folder, visit) : {};
      for (const [asked, answer] of old) comparison.add(labelOf(asked), answer, today[asked]);
    }
    comparison.finish(context);
  });

  test(`every parameter of every route of ${release.commit} is asked`, async () => {
    const asked = new Set();
    for (const visit of visits.filter(({ args }) => args.length > 1)) {
      for (const [route, query] of Object.keys(await oldTranscript(visit)).map((label) => label.split("?"))) {
        for (const name of new URLSearchParams(query).keys()) asked.add(`${route}?${name}`);
      }
    }
    const declared = await declaredParameters(release, inputs.folder);
    assert.ok(declared.includes("top?by"));
    assert.deepEqual(
      declared.filter((parameter) => !asked.has(parameter)),
      [],
    );
  });
}
