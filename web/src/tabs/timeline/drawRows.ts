/* The picture of promises and fibers, from the back to the front. */
import type { Line, Note, Outline, RowStrip, Step } from "../../api/types";
import { groupFill } from "../../theme/colours";
import { ARROW_KINDS, ROLES, STATES } from "./codes";
import { arrowOpacity, placeRowLabels, type Wish } from "./legibility";
import { fillTimes, nameIn, type Painter } from "./paint";
import { type Projection, ROW_PITCH } from "./projection";

export interface RowPicture {
  readonly projection: Projection;
  readonly outline: Outline;
  /** The selected task and its chain of waits. */
  readonly selected: number | undefined;
  readonly chain: readonly Step[];
}

type RowPainter = Painter & RowPicture;

/** A line lies low in its row, under its label. */
const LINE_PLACE = 0.8;
const LEAST_LABELLED_PITCH = 13;
const LABEL_RISE = 8;
const ARROWHEAD = 5;

export function lineY(projection: Projection, row: number): number {
  return projection.yOf(row + LINE_PLACE);
}

function pitchOf({ projection }: RowPainter, row: number): number {
  return projection.yOf(row + 1) - projection.yOf(row);
}

/** `full` pixels where the row has its full height, and thinner as it shrinks. */
function fillAlong(painter: RowPainter, start: number, end: number, row: number, full: number): void {
  const thickness = Math.max(0.6, full * Math.min(1, (2 * pitchOf(painter, row)) / ROW_PITCH));
  fillTimes(painter, start, end, Math.round(lineY(painter.projection, row)) - thickness / 2, thickness);
}

function fillBetweenRows({ context, projection, xOf }: RowPainter, time: number, one: number, other: number): void {
  const y = lineY(projection, one);
  context.fillRect(xOf(time) - 0.5, y, 1, lineY(projection, other) - y);
}

/** Sleep, pauses and losses are a wash behind the rows where one lane runs them all. */
function drawBackground(painter: RowPainter): void {
  const { context, view, palette, outline, height } = painter;
  for (const { kind, items, groups } of outline.lane_count === 1 ? view.lanes : []) {
    if (kind !== "sleep" && kind !== "gc" && kind !== "lost") continue;
    const strength = kind === "sleep" ? 0.3 : 0.16;
    context.fillStyle = palette[kind];
    for (const [start, end, covered] of [
      ...items.map(([start, end]) => [start, end, end - start] as const),
      ...groups.map(([start, end, , covered]) => [start, end, covered] as const),
    ]) {
      context.globalAlpha = (strength * covered) / Math.max(1, end - start);
      fillTimes(painter, start, end, 0, height);
    }
  }
  context.globalAlpha = 1;
  context.fillStyle = painter.theme.line;
  for (const { first_row } of outline.processes)
    if (first_row > 0 && first_row < outline.row_count)
      context.fillRect(0, Math.round(painter.projection.yOf(first_row)), painter.width, 1);
}

function drawHighlights(painter: RowPainter): void {
  const { context, view, palette, theme, chain } = painter;
  context.globalAlpha = 0.3;
  for (const { row, items } of view.rows) {
    for (const [start, end, , task, , , , , matches] of items) {
      context.fillStyle = task === painter.selected ? theme.accent : palette.matched;
      if (matches || task === painter.selected) fillAlong(painter, start, end, row, 10);
    }
  }
  context.globalAlpha = 0.45;
  context.strokeStyle = theme.accent;
  context.lineWidth = 6;
  context.lineJoin = "round";
  context.beginPath();
  for (const { from_ns, to_ns, row } of chain) {
    for (const time of [to_ns, from_ns])
      context.lineTo(Math.max(-9, Math.min(painter.width + 9, painter.xOf(time))), lineY(painter.projection, row));
  }
  context.stroke();
  context.globalAlpha = 1;
}

function drawLine(painter: RowPainter, row: number, line: Line): void {
  const { context, palette, theme, view } = painter;
  const [start, end, name, , stateNumber, role, parentRow, mergedRow] = line;
  const state = STATES[stateNumber];
  context.fillStyle = palette.waiting;
  context.globalAlpha = 0.45;
  if (parentRow >= 0) fillBetweenRows(painter, start, parentRow, row);
  if (mergedRow >= 0) fillBetweenRows(painter, end, mergedRow, row);
  context.globalAlpha = ROLES[role] === "object" && state !== "failed" ? 0.6 : 1;

  if (ROLES[role] === "span") {
    const top = painter.projection.yOf(row + 0.1);
    context.fillStyle = groupFill(nameIn(view, name), "", theme.dark);
    fillTimes(painter, start, end, top, 0.8 * pitchOf(painter, row));
    return;
  }
  if (state === "failed") context.fillStyle = palette.failed;
  if (state === "unresolved") context.fillStyle = palette.unresolved;
  fillAlong(painter, start, end, row, 2);
}

function drawLines(painter: RowPainter): void {
  const { context, view, palette, projection } = painter;
  for (const { kind, row, rows, items, groups } of view.rows) {
    for (const line of items) drawLine(painter, row, line);
    context.fillStyle = palette.waiting;
    context.globalAlpha = 0.6;
    const top = projection.yOf(row);
    for (const [start, end] of groups) {
      if (kind === "lines") fillAlong(painter, start, end, row, 8);
      if (kind === "band") fillTimes(painter, start, end, top, Math.max(1, projection.yOf(row + rows) - top));
    }
  }
  context.globalAlpha = 1;
  context.fillStyle = palette.running;
  for (const strip of view.lanes) {
    for (const [start, end, , , row, lineEnd = 0] of strip.items)
      if (row !== undefined && start <= lineEnd) fillAlong(painter, start, Math.min(end, lineEnd), row, 4);
  }
  for (const [time, row] of view.notes) fillAlong(painter, time, time, row, 8);
}

function drawArrows({ context, view, palette, projection, xOf, width }: RowPainter): void {
  context.lineWidth = 1;
  for (const [leaves, arrives, fromRow, toRow, kind] of view.arrows) {
    const [fromX, toX] = [xOf(leaves), xOf(arrives)];
    const [fromY, toY] = [lineY(projection, fromRow), lineY(projection, toRow)];
    const opacity = arrowOpacity(toX - fromX);
    const length = Math.hypot(toX - fromX, toY - fromY);
    if (opacity === 0 || toX < 0 || fromX > width || length < 2) continue;

    const [alongX, alongY] = [((toX - fromX) / length) * ARROWHEAD, ((toY - fromY) / length) * ARROWHEAD];
    context.globalAlpha = opacity;
    context.strokeStyle = palette[ARROW_KINDS[kind] ?? "signal"];
    context.beginPath();
    context.moveTo(fromX, fromY);
    context.lineTo(toX, toY);
    if (length > 2 * ARROWHEAD) {
      context.moveTo(toX - alongX - alongY * 0.6, toY - alongY + alongX * 0.6);
      context.lineTo(toX, toY);
      context.lineTo(toX - alongX + alongY * 0.6, toY - alongY - alongX * 0.6);
    }
    context.stroke();
  }
  context.globalAlpha = 1;
}

/** These keep their size however thin their rows are. */
function drawMarks(painter: RowPainter, { kind, row, rows, groups }: RowStrip): void {
  if (kind === "lines" || kind === "band") return;
  const { context, palette, projection, xOf } = painter;
  const y = lineY(projection, row + (rows - 1) / 2);
  context.fillStyle = palette[kind];
  for (const [start, end] of groups) {
    const x = xOf(end);
    if (end > start) fillTimes(painter, start, end, y - 2, 4);
    context.beginPath();
    if (kind === "failed") context.rect(x - 2, y - 6, 3, 12);
    if (kind === "matched") context.arc(x, y, 3.5, 0, 2 * Math.PI);
    if (kind === "unresolved") {
      context.moveTo(x + 1, y);
      context.lineTo(x - 7, y - 4.5);
      context.lineTo(x - 7, y + 4.5);
    }
    context.fill();
  }
}

function labelColour({ palette, theme }: RowPainter, [, , , , state, role]: Line): string {
  if (STATES[state] === "failed") return palette.failed;
  return ROLES[role] === "labelled" || ROLES[role] === "span" ? theme.text : theme.muted;
}

/** A name may run on past a short line's end, up to the next line; a span's stays inside its box. */
function wishesOf(painter: RowPainter, strip: RowStrip, notes: readonly Note[]) {
  const { view, xOf, theme } = painter;
  const wishes: (Wish & { colour: string; rise: number })[] = [];
  for (const [index, line] of strip.items.entries()) {
    const [start, end, name, , state, role] = line;
    if (xOf(end) < 0) continue;
    const isSpan = ROLES[role] === "span";
    const next = Math.min(
      strip.items[index + 1]?.[0] ?? Infinity,
      strip.groups.find(([at]) => at > start)?.[0] ?? Infinity,
    );
    const to = xOf(isSpan ? end : next);
    const colour = labelColour(painter, line);
    const text = nameIn(view, name) + (STATES[state] === "cancelled" ? " (cancelled)" : "");
    wishes.push({ from: xOf(start) + 3, to, text, colour, rise: isSpan ? 6 : LABEL_RISE });
  }
  for (const [time, , name] of notes) {
    const from = xOf(time) + 2;
    if (from >= 0) wishes.push({ from, to: Infinity, text: nameIn(view, name), colour: theme.muted, rise: LABEL_RISE });
  }
  return wishes;
}

function drawLabels(painter: RowPainter): void {
  const { context, view, projection, theme, width, height, measure } = painter;
  context.strokeStyle = theme.surface;
  context.lineWidth = 3;
  for (const strip of view.rows) {
    const y = Math.round(lineY(projection, strip.row));
    if (strip.kind !== "lines" || pitchOf(painter, strip.row) < LEAST_LABELLED_PITCH || y < 0 || y > height) continue;
    const notes = view.notes.filter(([, row]) => row === strip.row);
    for (const { text, x, colour, rise } of placeRowLabels(wishesOf(painter, strip, notes), width, measure)) {
      context.fillStyle = colour;
      if (rise === LABEL_RISE) context.strokeText(text, x, y - rise);
      context.fillText(text, x, y - rise);
    }
  }
}

export function drawRows(painter: RowPainter): void {
  drawBackground(painter);
  drawHighlights(painter);
  drawLines(painter);
  drawArrows(painter);
  drawLabels(painter);
  for (const strip of painter.view.rows) drawMarks(painter, strip);
}
