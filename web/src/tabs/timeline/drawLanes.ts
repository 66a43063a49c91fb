import type { Counter, LaneStrip, View } from "../../api/types";
import { matchesSearch } from "../../format/names";
import { groupFill } from "../../theme/colours";
import { GUTTER } from "../../time/draw";
import { placeRowLabels } from "./legibility";
import { fillTimes, nameIn, type Painter } from "./paint";
import type { Shelf } from "./shelves";

/** A group is as high as the share of its time that it covers, but is always seen. */
const LOWEST_GROUP = 2;
const HATCH_SPACING = 6;

export function stripsOn({ lane, kinds = [], depth }: Shelf, view: View): LaneStrip[] {
  const own = view.lanes.filter((strip) => strip.lane === lane && strip.depth === (depth ?? strip.depth));
  return kinds.flatMap((kind) => own.filter((strip) => strip.kind === kind));
}

export function formatReading(value: number): string {
  return value.toLocaleString("en-US", { maximumSignificantDigits: 12 });
}

function fillOf({ palette, theme }: Painter, { kind }: LaneStrip, name: string | undefined): string {
  if (kind === "span") return name === undefined ? palette.waiting : groupFill(name, "", theme.dark);
  if (kind === "phase") return name === undefined ? palette.gc : theme.colour("--timeline-phase");
  if (kind === "note") return theme.muted;
  return kind === "running" ? palette.busy : palette[kind];
}

function hatch({ context, theme, xOf, width }: Painter, start: number, end: number, { top, height }: Shelf): void {
  context.fillStyle = theme.surface;
  for (let x = Math.max(0, xOf(start)) + 2; x < Math.min(width, xOf(end)) - 2; x += HATCH_SPACING)
    context.fillRect(x, top, HATCH_SPACING - 2, height - 1);
}

function drawStrip(painter: Painter, shelf: Shelf, strip: LaneStrip, search: string | undefined): void {
  const { context, view, xOf } = painter;
  context.fillStyle = fillOf(painter, strip, undefined);
  for (const [start, end, , covered] of strip.groups) {
    const share = strip.kind === "note" ? 1 : covered / Math.max(1, end - start);
    const height = Math.max(LOWEST_GROUP, share * (shelf.height - 1));
    fillTimes(painter, start, end, shelf.top + shelf.height - 1 - height, height);
  }
  for (const [start, end, name] of strip.items) {
    const matches = search && matchesSearch(nameIn(view, name), search);
    context.fillStyle = matches ? painter.palette.matched : fillOf(painter, strip, nameIn(view, name));
    fillTimes(painter, start, end, shelf.top, shelf.height - 1);
    if (strip.kind === "lost") hatch(painter, start, end, shelf);
    if (xOf(end) - xOf(start) > 4 && xOf(end) < painter.width)
      context.clearRect(xOf(end) - 1, shelf.top, 1, shelf.height - 1);
  }
}

function drawShelfLabels(painter: Painter, shelf: Shelf, strips: readonly LaneStrip[]): void {
  const { context, view, xOf, theme } = painter;
  const wishes = strips.toReversed().flatMap(({ kind, items }) =>
    items.map(([start, end, name], index) => ({
      kind,
      from: xOf(start) + 4,
      to: kind === "note" && xOf(start) >= 0 ? xOf(items[index + 1]?.[0] ?? Infinity) : xOf(end),
      text: kind === "lost" ? "events lost" : nameIn(view, name),
      colour: kind === "note" || kind === "sleep" ? theme.muted : theme.text,
    })),
  );
  for (const { text, x, width, colour, kind } of placeRowLabels(wishes, painter.width, painter.measure)) {
    if (kind === "lost") context.clearRect(x - 2, shelf.top, width + 4, shelf.height - 1);
    context.fillStyle = colour;
    context.fillText(text, x, shelf.top + shelf.height / 2);
  }
}

function drawCounter(painter: Painter, { top, height }: Shelf, counter: Counter): void {
  const { context, view, palette } = painter;
  const steps = view.counters.find(({ id }) => id === counter.id)?.steps ?? [];
  const [floor, ceiling] = [Math.min(0, counter.least), Math.max(0, counter.greatest)];
  const yOf = (value: number) => top + 3 + ((height - 6) * (ceiling - value)) / (ceiling - floor || 1);
  context.fillStyle = palette.counter;
  for (const [index, [time, last, least, greatest]] of steps.entries()) {
    const until = steps[index + 1]?.[0] ?? Math.min(view.to_ns, painter.end);
    const before = steps[index - 1]?.[1] ?? last;
    const [high, low] = [yOf(Math.max(before, greatest)), yOf(Math.min(before, least))];
    context.globalAlpha = 0.18;
    fillTimes(painter, time, until, yOf(last), yOf(0) - yOf(last));
    context.globalAlpha = 1;
    fillTimes(painter, time, until, yOf(last) - 0.5, 1);
    fillTimes(painter, time, time, high, low - high);
  }
}

function drawGutter({ context, theme }: Painter, { top, height, title, counter }: Shelf): void {
  const scale = counter?.greatest.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 3 });
  context.fillStyle = theme.muted;
  context.fillText(title ?? scale ?? "", -5, top + (counter ? 9 : height / 2), GUTTER - 8);
}

export function drawLanes(painter: Painter, shelves: readonly Shelf[], search: string | undefined): void {
  const { context, view, theme, width, height } = painter;
  context.translate(GUTTER, 0);
  context.textAlign = "right";
  for (const shelf of shelves) drawGutter(painter, shelf);
  context.textAlign = "left";
  context.beginPath();
  context.rect(0, 0, width, height);
  context.clip();

  for (const shelf of shelves) {
    const strips = stripsOn(shelf, view);
    context.fillStyle = theme.line;
    if (shelf.title) context.fillRect(0, shelf.top + shelf.height / 2 - 1, width, 1);
    if (shelf.ground) {
      context.fillStyle = painter.palette[shelf.ground.colour];
      fillTimes(painter, shelf.ground.start, shelf.ground.end, shelf.top, shelf.height - 1);
    }
    for (const strip of strips) drawStrip(painter, shelf, strip, search);
    drawShelfLabels(painter, shelf, strips);
    if (shelf.counter) drawCounter(painter, shelf, shelf.counter);
    context.fillStyle = theme.text;
    if (shelf.heading) context.fillText(shelf.heading, 4, shelf.top + 9);
  }
}
