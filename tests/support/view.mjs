// Starts `holdfast view` on loopback, and asks its API.
import assert from "node:assert/strict";
import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { spawnHoldfast } from "./command.mjs";

/** Gives { status, headers, body }. `options` are those of http.request, so `path` is sent exactly as written. */
export function request(url, { body, ...options } = {}) {
  return new Promise((resolve, reject) => {
    const outgoing = httpRequest(url, { agent: false, ...options }, (response) => {
      const chunks = [];
      response.on("data", (chunk) => chunks.push(chunk));
      response.on("error", reject);
      response.on("end", () =>
        resolve({ status: response.statusCode, headers: response.headers, body: Buffer.concat(chunks).toString() }),
      );
    });
    outgoing.on("error", reject);
    outgoing.end(body);
  });
}

/** An array gives a parameter several times, and undefined leaves it out. */
function queryText(query) {
  const pairs = Object.entries(query).flatMap(([name, value]) => [value ?? []].flat().map((item) => [name, item]));
  return new URLSearchParams(pairs).toString();
}

function firstLine(child, errors) {
  return new Promise((resolve, reject) => {
    let output = "";
    child.stdout.on("data", (chunk) => {
      output += chunk;
      if (output.includes("\n")) resolve(output.slice(0, output.indexOf("\n")));
    });
    child.on("error", reject);
    child.on("exit", (status) => reject(new Error(`holdfast view exited with ${status}: ${errors()}`)));
  });
}

/**
 * Gives { url, pid, ask, api, stop }. `ask(route, query)` gives the response, and `api` the object of one that must
 * succeed. `stop` fails if the server had ended by itself. With `options.open`, --no-open is not passed.
 */
export async function startView(args, { open = false, ...options } = {}) {
  const child = spawnHoldfast(["view", ...args, ...(open ? [] : ["--no-open"])], options);
  const exited = once(child, "exit");
  const kill = () => child.kill();
  process.on("exit", kill);
  let errors = "";
  child.stderr.on("data", (chunk) => {
    errors += chunk;
  });
  const url = await firstLine(child, () => errors);

  const ask = (route, query = {}) => request(`${url}api/${route}?${queryText(query)}`);
  async function api(route, query) {
    const response = await ask(route, query);
    assert.equal(response.status, 200, `${route} ${JSON.stringify(query)}: ${response.body}`);
    return JSON.parse(response.body);
  }
  async function stop() {
    process.off("exit", kill);
    kill();
    const [status, signal] = await exited;
    child.stdout.destroy();
    child.stderr.destroy();
    assert.equal(signal, "SIGTERM", `holdfast view ended by itself, with ${signal ?? status}: ${errors}`);
  }
  return { url, pid: child.pid, ask, api, stop };
}

/** The flags that mean the same as a query; `true` is a flag without a value. */
export function flagsOf(query) {
  return Object.entries(query).flatMap(([name, value]) =>
    [value].flat().flatMap((item) => (item === true ? [`--${name}`] : [`--${name}`, String(item)])),
  );
}

/** The parsed answers of a page that `export --to html` wrote. */
export function exportedAnswers(page) {
  return JSON.parse(page.match(/<script type="application\/json" id="answers">([^<]*)<\/script>/)[1]);
}
