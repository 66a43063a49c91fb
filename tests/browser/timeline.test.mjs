// The timeline, judged by what the page asks its canvases to draw.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { dragAcross, eventually, launchBrowser, settingsOf, settled, visit, withPage } from "../support/browser.mjs";
import { fixture, holdfastText } from "../support/command.mjs";
import { temporaryDirectory } from "../support/files.mjs";
import { IDLE, KINDS, writeMirageTrace } from "../support/mirage_trace.mjs";
import { startView } from "../support/view.mjs";

const MS = 1e6;
const WORKERS = 600;
const MARKUP = "<img src=x onerror=alert(1)>";
const COLOURS = { read: "#4c82e6", failed: "#d92d20", unresolved: "#d99a00" };
const directory = temporaryDirectory();

// Over 100 ms: a timer is resolved at 40 ms, and only read at 50 ms by a bind, which fails a promise.
const request = writeMirageTrace(join(directory, "request.ctf"), (trace) => {
  const [main, timer, reply, stuck, bind] = [0, 1, 2, 3, 4];
  trace.label(0, main, "main");
  for (const [task, label] of [
    [timer, "slow timer"],
    [reply, "reply"],
    [stuck, MARKUP],
  ]) {
    trace.create(task * MS, main, task, KINDS.task);
    trace.label(task * MS, task, label);
  }
  trace.create(4 * MS, main, bind, KINDS.bind);
  trace.increase(5 * MS, main, 7, "queued");
  trace.resolve(40 * MS, main, timer);
  trace.read(50 * MS, bind, timer);
  trace.fail(60 * MS, bind, reply, "Not_found");
  trace.resolve(60 * MS, bind, bind);
  trace.run(60 * MS, IDLE);
  trace.gc(80 * MS, 10 * MS);
  trace.resolve(100 * MS, main, main);
});

// Each worker has a row of its own, and the last one fails.
const workers = writeMirageTrace(join(directory, "workers.ctf"), (trace) => {
  for (let worker = 1; worker <= WORKERS; worker++) {
    trace.create(worker, IDLE, worker, KINDS.task);
    trace.label(worker, worker, `worker ${worker}`);
  }
  trace.fail(25 * MS, IDLE, WORKERS, "Exit");
  for (let worker = 1; worker < WORKERS; worker++) trace.resolve(50 * MS, IDLE, worker);
});

let browser;
let view;
before(async () => {
  browser = await launchBrowser();
  view = await startView([request]);
});
after(async () => {
  await browser?.close();
  await view?.stop();
});

/** Runs in the page: each canvas keeps the calls of its latest picture. */
function watchCanvases() {
  const prototype = CanvasRenderingContext2D.prototype;
  for (const method of ["scale", "fillText", "fillRect", "rect", "moveTo", "lineTo"]) {
    const original = prototype[method];
    prototype[method] = function (...values) {
      const { canvas, fillStyle, strokeStyle, globalAlpha, font } = this;
      if (method === "scale") canvas.calls = [];
      canvas.calls?.push({ method, values, fillStyle, strokeStyle, globalAlpha, font });
      return original.apply(this, values);
    };
  }
}

async function withWatchedPage(url, use) {
  await withPage(browser, url, async (page) => {
    await page.addInitScript(watchCanvases);
    await page.reload();
    await settled(page);
    await use(page);
  });
}

async function withWatchedView(paths, use) {
  const own = await startView(paths);
  try {
    await withWatchedPage(own.url, use);
  } finally {
    await own.stop();
  }
}

async function pictureOf(page, { selector = ".timeline-rows canvas", index = 0 } = {}) {
  const canvas = page.locator(selector).nth(index);
  const calls = await canvas.evaluate((element) => element.calls);
  const texts = calls.filter(({ method }) => method === "fillText");
  const labels = new Map(texts.map(({ values: [text, x, y], font }) => [text, { x, y, font }]));
  return { calls, labels, box: await canvas.boundingBox() };
}

const findMark = ({ calls }, colour) =>
  calls.find(({ method, fillStyle }) => method === "rect" && fillStyle === colour);

const textsOf = (page, list) => page.locator(`[aria-label="${list}"] li`).allInnerTexts();
const oneLine = (text) => text.replaceAll(/\s+/g, " ");

test("a file with only a timeline opens on it, and failures and unresolved promises stand out", () =>
  withWatchedPage(view.url, async (page) => {
    assert.equal(await page.locator("nav [aria-current]").innerText(), "Timeline");
    const picture = await pictureOf(page);
    const lineUnder = (label) =>
      picture.calls.find(
        ({ method, values: [, y, width] }) =>
          method === "fillRect" && width > 100 && Math.abs(y - picture.labels.get(label).y - 8) < 3,
      );
    assert.equal(lineUnder("reply").fillStyle, COLOURS.failed);
    assert.equal(lineUnder(MARKUP).fillStyle, COLOURS.unresolved);
    assert.ok(!Object.values(COLOURS).includes(lineUnder("slow timer").fillStyle));
    assert.ok(picture.labels.get("main").y < picture.labels.get("slow timer").y);

    const lanes = await pictureOf(page, { selector: ".timeline-lanes" });
    for (const label of ["gc", "bind", "queued"]) assert.ok(lanes.labels.has(label), label);
  }));

test("a label keeps its size and stays on screen, from the whole run down to a microsecond", () =>
  withWatchedPage(view.url, async (page) => {
    const whole = (await pictureOf(page)).labels.get("slow timer");
    assert.ok(whole.x > 10);
    for (const zoom of ["10ms..45ms", "20ms..21ms", "20ms..20.001ms"]) {
      await visit(page, `timeline?zoom=${zoom}`);
      assert.deepEqual((await pictureOf(page)).labels.get("slow timer"), { ...whole, x: 4 }, zoom);
    }
    await visit(page, "timeline?zoom=70ms..71ms");
    assert.ok(!(await pictureOf(page)).labels.has("slow timer"));
  }));

test("the wheel zooms around the pointer", () =>
  withWatchedPage(view.url, async (page) => {
    const { box } = await pictureOf(page);
    await page.mouse.move(box.x + box.width / 4, box.y + 100);
    await page.mouse.wheel(0, -2000);
    const [from, to] = await eventually(async () => (await settingsOf(page)).zoom.split("..").map(parseFloat));
    assert.ok(to - from < 10 && Math.abs(from + (to - from) / 4 - 25) < 0.2, `${from}..${to}`);
  }));

test("a long arrow fades as one zooms in, and then is gone", () =>
  withWatchedPage(view.url, async (page) => {
    async function opacityWithin(milliseconds) {
      await visit(page, `timeline?zoom=${45 - milliseconds / 2}ms..${45 + milliseconds / 2}ms`);
      const { calls, box } = await pictureOf(page);
      const arrow = calls.find(({ method, strokeStyle }) => method === "moveTo" && strokeStyle === COLOURS.read);
      return { drawn: arrow?.globalAlpha ?? 0, expected: Math.max(0, 1 - (box.width * 10) / milliseconds / 6000) };
    }
    for (const milliseconds of [80, 12, 4, 1]) {
      const { drawn, expected } = await opacityWithin(milliseconds);
      assert.ok(Math.abs(drawn - expected) < 0.01, `${drawn} at ${milliseconds} ms, and not ${expected}`);
    }
  }));

test("through tanh a failure far from the focus stays in sight; on the linear axis it does not", () =>
  withWatchedView([workers], async (page) => {
    const pitchAt = ({ labels }, worker) => labels.get(`worker ${worker + 1}`).y - labels.get(`worker ${worker}`).y;
    const failureY = (picture) => findMark(picture, COLOURS.failed).values[1];

    await visit(page, "timeline?row=300");
    const projected = await pictureOf(page);
    assert.ok(failureY(projected) > projected.box.height - 20 && failureY(projected) < projected.box.height);
    assert.ok(pitchAt(projected, 300) >= 20 && pitchAt(projected, 308) < 18 && pitchAt(projected, 291) < 18);

    await page.getByRole("button", { name: "Linear" }).click();
    await settled(page);
    const linear = await pictureOf(page);
    assert.ok(failureY(linear) > 5 * linear.box.height);
    for (const worker of [291, 300, 308]) assert.equal(pitchAt(linear, worker), 21);

    await page.getByRole("button", { name: "All rows" }).click();
    const { x, y, height } = linear.box;
    await page.mouse.move(x + 300, y + height - 30);
    await page.mouse.down();
    await page.mouse.move(x + 300, y + 30, { steps: 10 });
    await page.mouse.up();
    await eventually(async () => assert.ok(Number((await settingsOf(page)).row) > 315));
    assert.equal((await settingsOf(page)).task, undefined);
  }));

test("selecting a promise shows its chain of waits, and a range what ran", () =>
  withWatchedPage(view.url, async (page) => {
    const { labels, box } = await pictureOf(page);
    await page.mouse.click(box.x + 200, box.y + labels.get("reply").y + 4);
    await settled(page);
    assert.deepEqual((await textsOf(page, "Chain of waits")).map(oneLine), [
      "reply 0 s",
      "failed by bind 20.0 ms",
      "waited for slow timer 39.0 ms",
      "created by main 1.00 ms",
    ]);
    assert.match(await page.locator(".timeline-side").innerText(), /failed: Not_found/);

    await dragAcross(page, page.locator(".time-plot"), 0.45, 0.9);
    const ran = (await textsOf(page, "What ran")).map(oneLine).sort();
    assert.deepEqual(ran, ["bind ×1 10.0 ms", "gc GC ×1 10.0 ms"]);
  }));

test("a search lists its matches as text, and a match leads to its line", () =>
  withWatchedPage(view.url, async (page) => {
    await page.getByRole("searchbox").fill("ONERROR=alert(");
    await eventually(async () => assert.deepEqual((await textsOf(page, "Tasks")).map(oneLine), [`${MARKUP} 97.0 ms`]));
    await page.getByRole("link", { name: MARKUP }).click();
    await settled(page);
    assert.match(await page.locator(".timeline-side").innerText(), /never resolved/);
  }));

test("several files share one axis, and lost events are shown", () =>
  withWatchedView([request, workers, fixture("timeline/wrapped.events.zst")], async (page) => {
    const picture = await pictureOf(page, { index: 1 });
    const end = Math.max(
      ...(await page.locator(".time-plot").evaluateAll((all) => all.map((plot) => +plot.ariaValueMax))),
    );
    const expected = (picture.box.width * 25_000) / end;
    assert.ok(end >= 100_000 && Math.abs(findMark(picture, COLOURS.failed).values[0] - expected) < 3);
    assert.match(await page.locator(".timeline-legend").innerText(), /events were lost/);
    const lanes = await pictureOf(page, { selector: ".timeline-lanes", index: 2 });
    assert.ok(lanes.calls.some(({ fillStyle }) => fillStyle === COLOURS.failed));
  }));

test("the exported page has the picture and the chains, and says what it lacks", () => {
  const path = join(directory, "request.html");
  holdfastText(["export", request, "--to", "html", "-o", path]);
  return withWatchedPage(pathToFileURL(path).href, async (page) => {
    await visit(page, "timeline?zoom=20ms..21ms&task=2");
    assert.ok((await pictureOf(page)).labels.has("slow timer"));
    assert.equal((await textsOf(page, "Chain of waits")).length, 4);
    await visit(page, "details");
    assert.match(await page.locator("main").innerText(), /The timeline is one picture of the whole run/);
  });
});
