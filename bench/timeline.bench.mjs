// The timeline with 10 million events against 100 thousand, and its loading beside babeltrace2's count of the same file.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { launchBrowser, visit, withPage } from "../tests/support/browser.mjs";
import { EVENTS, IDLE, KINDS, writeMirageTrace } from "../tests/support/mirage_trace.mjs";
import { startView } from "../tests/support/view.mjs";
import { bestOf, printResults, temporaryDirectory } from "./measure.mjs";

const RUNS = 3;
const CONNECTIONS = 24;
const EVENTS_PER_REQUEST = 12;
const LABELS = ["read", "write", "query", "sleep"];
const PLACES = 10;

/** The share of the run that each kind of view shows; the last is a number of microseconds. */
const ZOOMS = {
  "the whole run": (duration) => duration,
  "a tenth of it": (duration) => duration / 10,
  "2 ms of it": () => 2000,
};

/** A server's connections, each a loop of requests: a labelled promise, a bind that waits for it, and a counter. */
function writeServer(trace, events) {
  let [seed, time, nextId, count] = [1, 0, 1, 0];
  function random(bound) {
    seed = (seed * 48271) % 2147483647;
    return seed % bound;
  }
  function tick() {
    count++;
    time += 200 + random(2000);
    return time;
  }
  function request(parent) {
    const [promise, bind] = [nextId++, nextId++];
    trace.create(tick(), parent, promise, KINDS.task);
    trace.label(tick(), promise, LABELS[random(LABELS.length)]);
    trace.create(tick(), parent, bind, KINDS.bind);
    return { promise, bind };
  }

  const pending = Array.from({ length: CONNECTIONS }, () => request(0));
  while (count + EVENTS_PER_REQUEST <= events) {
    const connection = random(CONNECTIONS);
    const { promise, bind } = pending[connection];
    trace.run(tick(), 0);
    if (random(1000) === 0) trace.fail(tick(), 0, promise, "Timeout");
    else trace.resolve(tick(), 0, promise);
    trace.read(tick(), bind, promise);
    trace.increase(tick(), bind, random(2001) - 1000, "queued");
    trace.label(tick(), bind, "reply");
    pending[connection] = request(bind);
    trace.resolve(tick(), bind, bind);
    if (random(50) === 0) trace.gc(tick(), 150);
    trace.run(tick(), IDLE);
  }
  while (count < events) trace.run(tick(), IDLE);
}

function metadata() {
  const integer = (bits) => `integer { size = ${bits}; align = 8; signed = false; }`;
  const types = { n: integer(64), b: integer(8), t: "string" };
  const events = Object.entries(EVENTS).map(([name, fields], id) => {
    const members = [...fields].map((field, index) => `${types[field]} field${index};`).join(" ");
    return `event { name = "${name}"; id = ${id}; fields := struct { ${members} }; };`;
  });
  return `/* CTF 1.8 */
trace { major = 1; minor = 8; byte_order = le;
  packet.header := struct { ${integer(32)} magic; ${integer(8)} trace_id[16]; }; };
stream {
  packet.context := struct { ${integer(32)} packet_size; ${integer(16)} sequence; ${integer(32)} content_size; };
  event.header := struct { ${integer(64)} timestamp; ${integer(8)} id; }; };
${events.join("\n")}
`;
}

function makeTrace(events) {
  const directory = join(temporaryDirectory(), "trace");
  mkdirSync(directory);
  writeFileSync(join(directory, "metadata"), metadata());
  return writeMirageTrace(join(directory, "server.ctf"), (trace) => writeServer(trace, events));
}

const cpuSeconds = (view) => Number(readFileSync(`/proc/${view.pid}/schedstat`, "utf8").split(" ")[0]) / 1e9;

/** From the command's start to its first picture. */
async function load(path, events) {
  const view = await startView([path]);
  const { files } = await view.api("files");
  await view.api("timeline");
  await view.api("timeline/view");
  const seconds = cpuSeconds(view);
  const peakBytes = 1024 * Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${view.pid}/status`, "utf8"))[1]);
  await view.stop();
  assert.equal(files[0].info.timeline.events, events);
  return { seconds, peakBytes };
}

/** The CPU time of the server, and of the page's thread with its painting, for one step to a view of each kind. */
async function viewCosts(browser, path) {
  const view = await startView([path]);
  const duration = (await view.api("timeline")).end_ns / 1000;
  const costs = {};
  await withPage(browser, view.url, async (page) => {
    const session = await page.context().newCDPSession(page);
    await session.send("Performance.enable", { timeDomain: "threadTicks" });
    const pageSeconds = async () =>
      (await session.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration").value;
    for (const [name, lengthFor] of Object.entries(ZOOMS)) {
      const length = 0.99 * lengthFor(duration);
      const before = { query: cpuSeconds(view), drawing: await pageSeconds() };
      for (let place = 0; place < PLACES; place++) {
        const from = Math.round(((duration - length) * (place + 0.5)) / PLACES);
        await visit(page, `timeline?zoom=${from}us..${from + Math.round(length)}us`);
      }
      costs[name] = {
        query: (cpuSeconds(view) - before.query) / PLACES,
        drawing: ((await pageSeconds()) - before.drawing) / PLACES,
      };
    }
  });
  await view.stop();
  return costs;
}

const [small, large] = [makeTrace(1e5), makeTrace(1e7)];

const counted = bestOf(RUNS, "babeltrace2", [dirname(large), "-c", "sink.utils.counter", "-p", "step=+0"]);
assert.match(counted.stdout, /\b10000000 Event messages/);
const loads = [];
for (let run = 0; run < RUNS; run++) loads.push(await load(large, 1e7));
const [fastest] = loads.sort((left, right) => left.seconds - right.seconds);
printResults("Loading 10 million timeline events, beside babeltrace2 counting them", [
  { name: "CPU time to the first picture", ours: fastest.seconds, peer: counted.cpuSeconds, atMost: 0.1 },
  { name: "peak memory", unit: "bytes", ours: fastest.peakBytes },
]);

const browser = await launchBrowser();
const [few, many] = [await viewCosts(browser, small), await viewCosts(browser, large)];
await browser.close();
printResults(
  "A view of 10 million events (ours), beside one of 100 thousand (peer)",
  Object.keys(ZOOMS).flatMap((name) =>
    ["query", "drawing"].map((part) => ({
      name: `${name}: ${part}`,
      ours: many[name][part],
      peer: few[name][part],
      atMost: 2,
    })),
  ),
);
