// What the viewer's server refuses. Every request goes to a server that this file starts on loopback.
import assert from "node:assert/strict";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { assertRefused, underWine } from "../support/command.mjs";
import { temporaryDirectory } from "../support/files.mjs";
import { renamedTrace } from "../support/renamed_trace.mjs";
import { request, startView } from "../support/view.mjs";

const trace = renamedTrace({
  "buffer.ml": "../out.ml",
  "hashtbl.ml": "link/in.ml",
  "string.ml": "C:\\b\\w.ml",
  "bytes.ml": "/a/b/.ml",
  "camlinternalFormat.ml": "../source-twin/out.ml",
});
const directory = temporaryDirectory();
const source = join(directory, "source");
const OUTSIDE = "text from outside the source directory";
for (const folder of ["source/b", "source-twin"]) mkdirSync(join(directory, folder), { recursive: true });
for (const path of ["out.ml", "source-twin/out.ml", "source-twin/in.ml"]) writeFileSync(join(directory, path), OUTSIDE);
symlinkSync(join(directory, "source-twin"), join(source, "link"));
writeFileSync(join(source, "rate1_main.ml"), Array.from({ length: 50 }, (_, i) => `line ${i + 1}\n`).join(""));
writeFileSync(join(source, "b/w.ml"), Buffer.from(`\xef\xbb\xbfone\r\ncaf\xe9\r\n${"x".repeat(5000)}`, "latin1"));
writeFileSync(join(source, "b/.ml"), "binary\0");
writeFileSync(join(source, "notes.txt"), OUTSIDE);

let view;
let url;
before(async () => {
  view = await startView([trace, "--source", source]);
  url = new URL(view.url);
});
after(() => view.stop());

const get = (path, options = {}) => request(view.url, { path, ...options });
const statusOf = async (path, options) => (await get(path, options)).status;

test("the address is on loopback, with a token that differs at each run", async () => {
  assert.match(view.url, /^http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{32}\/$/);
  const other = await startView([trace]);
  await other.stop();
  assert.notEqual(new URL(other.url).pathname, url.pathname);

  const port = Number(url.port).toString(16).toUpperCase().padStart(4, "0");
  const listening = new RegExp(`(\\w+):${port} 0+:0000 0A`).exec(readFileSync("/proc/net/tcp", "utf8"));
  assert.equal(listening[1], "0100007F");
});

test("nothing is answered without the token", async () => {
  const token = url.pathname.slice(1, -1);
  const flipped = (index) => `${token.slice(0, index)}${token[index] === "0" ? 1 : 0}${token.slice(index + 1)}`;
  for (const prefix of ["", "/", `/${flipped(0)}`, `/${flipped(31)}`, `/${token.slice(0, -1)}`, `/${token}0`]) {
    for (const path of ["/", "/viewer.js", "/api/files"]) {
      const { status, body } = await get(prefix + path);
      assert.equal(status, 403);
      assert.match(JSON.parse(body).error, /token/);
    }
  }
  const { status, headers } = await get(`/${token}`);
  assert.deepEqual([status, headers.location], [302, `${token}/`]);
});

test("Host must name loopback, on any port", async () => {
  const withHost = (host) => statusOf(`${url.pathname}api/files`, { headers: { host } });
  for (const host of [url.host, "localhost", "localhost:8080", "[::1]:1"])
    assert.equal(await withHost(host), 200, host);
  for (const host of [
    "site.example",
    `localhost.example:${url.port}`,
    "127.0.0.1.example",
    "localhost:80@site.example",
    "192.0.2.1",
    "[::1",
    "x".repeat(500),
  ]) {
    assert.equal(await withHost(host), 403, host);
  }
  assert.notEqual(await statusOf(url.pathname, { setHost: false }), 200);
});

test("Origin must be the page's own", async () => {
  const withOrigin = (origin) => get(`${url.pathname}api/files`, { headers: { origin } });
  const own = await withOrigin(url.origin);
  assert.deepEqual([own.status, own.headers["access-control-allow-origin"]], [200, undefined]);
  for (const origin of ["http://site.example", "null", "http://127.0.0.1:1", `${url.origin}.example`]) {
    assert.equal((await withOrigin(origin)).status, 403, origin);
  }
});

test("every reply has a strict policy and its own type", async () => {
  for (const [path, type] of [
    [url.pathname, /^text\/html/],
    [`${url.pathname}viewer.js`, /^text\/javascript/],
    [`${url.pathname}viewer.css`, /^text\/css/],
    [`${url.pathname}api/top`, /^application\/json/],
    [`${url.pathname}api/%3Cscript%3E`, /^application\/json/],
    ["/", /^application\/json/],
  ]) {
    const { headers, body } = await get(path);
    assert.ok(body.length > 0);
    assert.match(headers["content-type"], type);
    assert.match(
      headers["content-security-policy"],
      /^default-src 'none';.*script-src 'self';.*frame-ancestors 'none'/,
    );
    assert.doesNotMatch(headers["content-security-policy"], /unsafe|\*/);
    assert.equal(headers["x-content-type-options"], "nosniff");
    assert.equal(headers["referrer-policy"], "no-referrer");
    assert.equal(headers["cache-control"], "no-store");
  }
});

test("no path reaches a file", async () => {
  for (const path of ["rate1_main.ml", "../out.ml", "%2e%2e/out.ml", "viewer.js/", "api/../viewer.js", source]) {
    assert.equal(await statusOf(url.pathname + path), 404, path);
  }
});

test("source text comes only from under --source, for files that the recording names", async () => {
  for (const name of ["notes.txt", join(directory, "out.ml"), "Rate1_main", ""]) {
    assert.equal((await view.ask("source", { name })).status, 404, name);
  }
  // Wine follows a Linux link without telling the program.
  for (const name of ["../out.ml", "../source-twin/out.ml", ...(underWine ? [] : ["link/in.ml"])]) {
    const { text, missing } = await view.api("source", { name });
    assert.equal(text, null);
    assert.match(missing, /not under a --source directory/);
  }
});

test("source text is found without its leading folders, and shown a window at a time", async () => {
  const { text } = await view.api("source", { name: "C:\\b\\w.ml" });
  assert.deepEqual(text, ["one", "caf\ufffd", `${"x".repeat(1000)}...`]);
  assert.match((await view.api("source", { name: "/a/b/.ml" })).missing, /not text/);

  for (const [line, first] of [
    [undefined, 1],
    [30, 28],
    [50, 46],
    [999, 46],
  ]) {
    const answer = await view.api("source", { name: "rate1_main.ml", line, limit: 5 });
    assert.deepEqual([answer.first_line, answer.line_count, answer.text.length], [first, 50, 5]);
    assert.equal(answer.text[0], `line ${first}`);
  }
});

test("only GET and HEAD without a body are answered", async () => {
  assert.equal(await statusOf(url.pathname, { method: "HEAD" }), 200);
  for (const method of ["POST", "PUT", "DELETE", "OPTIONS"])
    assert.equal(await statusOf(url.pathname, { method }), 405);
  for (const headers of [{ "content-length": 1e9 }, { "transfer-encoding": "chunked" }]) {
    assert.notEqual(await statusOf(url.pathname, { headers }).catch((error) => error.code), 200);
  }
});

test("requests are bounded, and the server goes on", async () => {
  const top = `${url.pathname}api/top?`;
  for (const [query, reason] of [
    ["hide=a&".repeat(65), /at most 64 parameters/],
    [`hide=${"a".repeat(5000)}`, /at most 4096 bytes/],
    ["hide=a%00b", /NUL/],
  ]) {
    const { status, body } = await get(top + query);
    assert.equal(status, 400);
    assert.match(body, reason);
  }
  // The server may close the connection before the client has finished sending.
  const refusal = (path, options) => statusOf(path, options).catch((error) => error.code);
  assert.match(String(await refusal(top + "a".repeat(100_000))), /414|ECONNRESET|EPIPE/);
  assert.match(String(await refusal(top, { headers: { padding: "a".repeat(100_000) } })), /431|ECONNRESET|EPIPE/);
  assert.equal((await view.api("memory", { points: "all", to: "1h" })).times_us.length, 4000);
});

test("a client that stalls or leaves does not stop others", async () => {
  const [stalled, leaving] = [0, 1].map(() => connect(url.port, url.hostname));
  await Promise.all([once(stalled, "connect"), once(leaving, "connect")]);
  stalled.write(`GET ${url.pathname} HTTP/1.1\r\nHo`);
  leaving.write(`GET ${url.pathname}viewer.js HTTP/1.1\r\nHost: localhost\r\n\r\n`, () => leaving.destroy());
  await once(leaving, "close");
  assert.equal((await view.api("files")).files.length, 1);
  stalled.destroy();
});

test("--listen and --port choose the address", async () => {
  const other = await startView([trace, "--listen", "127.0.0.2", "--port", url.port]);
  try {
    assert.equal(new URL(other.url).host, `127.0.0.2:${url.port}`);
    assert.equal((await other.api("files")).files.length, 1);
  } finally {
    await other.stop();
  }
});

test("a port that is taken is refused", () => {
  assertRefused(["view", trace, "--no-open", "--port", url.port], 1, /cannot listen.*another --port/, {
    timeout: 60_000,
  });
});

test("wrong arguments are refused before anything is served", () => {
  assertRefused(["view", trace, "--port", "70000"], 2, /0 to 65535/);
  assertRefused(["view", trace, "--listen", "nowhere"], 2, /numeric address/);
  assertRefused(["view", trace, "--source", trace], 2, /not a directory/);
  assertRefused(["view", trace, join(directory, "absent")], 1, /absent/);
});

if (!underWine) {
  test("the browser is given the address", async () => {
    const browser = join(directory, "browser");
    const asked = join(directory, "asked");
    writeFileSync(browser, `#!/bin/sh\nprintf %s "$1" >'${asked}.new' && mv '${asked}.new' '${asked}'\n`);
    chmodSync(browser, 0o755);
    const opened = await startView([trace], { open: true, env: { BROWSER: browser } });
    try {
      for (let tries = 0; tries < 600 && !existsSync(asked); tries++) await sleep(100);
      assert.equal(readFileSync(asked, "utf8"), opened.url);
    } finally {
      await opened.stop();
    }
  });
}
