// Today's answers against the shapes that their questions declare, by way of the TypeScript compiler. The requests are
// those of routes.test.mjs, and every route on every input.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { binary } from "../support/command.mjs";
import { temporaryDirectory } from "../support/files.mjs";
import { request, startView } from "../support/view.mjs";
import { CENSUS, DOMAINS, HASKELL, PHASES, SHOP, TRACE } from "./cases.mjs";
import { inputsOf } from "./inputs.mjs";
import { releases } from "./releases.mjs";
import { visitsFor } from "./requests.mjs";

const compiler = fileURLToPath(new URL("../../node_modules/.bin/tsc", import.meta.url));
const generated = join(dirname(binary), "generated/api.ts");
const routes = [...readFileSync(generated, "utf8").matchAll(/^ {2}'(.*)': \[/gm)].map(([, route]) => route);
const inputs = await inputsOf(releases.at(-1));

const askEveryRoute = (queries) => async (ask) => {
  for (const route of routes) for (const query of queries) await ask(route, query);
};

const visits = [
  ...visitsFor(inputs.all.filter(({ large }) => !large)),
  ...[PHASES, SHOP, HASKELL, CENSUS, TRACE].map((name) => ({
    args: [name, name],
    browse: askEveryRoute([
      "",
      "cpu",
      "file=0&file=1",
      "file=0&file=1&by=site",
      "file=0&file=1&pattern=.",
      "new-file=1",
      "sql=SELECT+*,0.5+FROM+nodes",
      "name=.",
    ]),
  })),
  {
    args: [PHASES, DOMAINS, SHOP],
    browse: askEveryRoute([
      "file=0&file=1&file=2",
      "max-peak=1&max-allocated=1&baseline=1",
      "max-retained=.=1&unreachable=.",
      "file=2&max-peak=1GB&baseline=2",
    ]),
  },
];

/** The same for values that one type must fit alike. The words of these keys may be a union's members. */
function outline(value, key) {
  if (Array.isArray(value)) return `[${distinct(value).map((item) => outline(item, key))}]`;
  if (value === null || typeof value === "boolean") return String(value);
  if (typeof value === "object") return `{${Object.entries(value).map(([name, item]) => name + outline(item, name))}}`;
  return /^(kind|state|cause|by|check|key)$/.test(key) ? String(value) : typeof value;
}

/** A list of numbers may be a tuple, so a short one stays whole. */
function distinct(list) {
  if (list.every((item) => typeof item === "number")) return list.slice(0, 12);
  return [...new Map(list.map((item) => [outline(item), item])).values()];
}

const shortened = (answer) => JSON.stringify(answer, (_, value) => (Array.isArray(value) ? distinct(value) : value));

/** By outline, each { route, asked, answer }. */
const answers = new Map();
for (const { args, browse } of visits) {
  const view = await startView(args, { cwd: inputs.folder });
  await browse(async (route, query) => {
    const { status, body } = await request(`${view.url}api/${route}?${query}`);
    const answer = JSON.parse(body);
    if (status === 200) answers.set(route + outline(answer), { route, asked: `${args[0]}: ${route}?${query}`, answer });
    return answer;
  });
  await view.stop();
}

/** The compiler's complaints, each after the request that it is about. It also refuses a key that is not declared. */
function misfits(cases) {
  const folder = temporaryDirectory();
  const lines = cases.map(({ route, answer }) => `(${shortened(answer)}) satisfies Routes["${route}"][1];`);
  copyFileSync(generated, join(folder, "api.ts"));
  writeFileSync(join(folder, "answers.ts"), `import type { Routes } from "./api"; ${lines.join("\n")}\n`);
  const { status, stdout } = spawnSync(compiler, ["--strict", "--noEmit", "--pretty", "false", "answers.ts"], {
    cwd: folder,
    encoding: "utf8",
    maxBuffer: 1 << 30,
  });
  const complaints = stdout.split(/\n(?! )/).filter(Boolean);
  assert.equal(status === 0, complaints.length === 0, stdout);
  return complaints.map((text) => text.replace(/^answers\.ts\((\d+),\d+\)/, (_, line) => cases[line - 1].asked));
}

test("every route was answered", () => {
  assert.ok(routes.includes("top"));
  assert.deepEqual([...new Set([...answers.values()].map(({ route }) => route))].sort(), routes.sort());
});

test("every answer fits its route's shape", (context) => {
  context.diagnostic(`${answers.size} answers of different outlines, from ${routes.length} routes`);
  assert.deepEqual(misfits([...answers.values()]), []);
});

test("a key that is added, dropped or of another type does not fit, on any route", () => {
  const cases = routes.flatMap((route) => {
    const { answer } = [...answers.values()].find((found) => found.route === route);
    return [
      { route, asked: `${route} with a key`, answer: { ...answer, undeclared: 1 } },
      { route, asked: `${route} without keys`, answer: { warnings: [] } },
      { route, asked: `${route} with a type`, answer: { ...answer, [Object.keys(answer)[0]]: [[{}]] } },
    ];
  });
  const complaints = misfits(cases);
  assert.deepEqual(
    cases.map(({ asked }) => asked).filter((asked) => !complaints.some((text) => text.startsWith(asked))),
    [],
  );
});
