/* Arithmetic of the time axis. Times are microseconds since the recording began. */
import { scaleLinear } from "d3-scale";
import { formatInstant } from "../format/units";

export interface Span {
  readonly from: number;
  readonly to: number;
}

export interface Tick {
  readonly time: number;
  readonly label: string;
}

/** Zooming stops here. */
export const SHORTEST_SPAN = 1;
const TICK_SPACING = 110;

export function lengthOf(span: Span): number {
  return span.to - span.from;
}

export function between(one: number, other: number): Span {
  return { from: Math.min(one, other), to: Math.max(one, other) };
}

export function clamp(value: number, { from, to }: Span): number {
  return Math.min(to, Math.max(from, value));
}

/** Moves the span, and shortens it if it must, so that it lies within the whole. */
export function fitWithin(span: Span, whole: Span): Span {
  const length = Math.max(SHORTEST_SPAN, lengthOf(span));
  if (length >= lengthOf(whole)) return whole;
  const from = clamp(span.from, { from: whole.from, to: whole.to - length });
  return { from, to: from + length };
}

/** Magnifies by `factor`, leaving the time `around` where it is on the screen. */
export function zoomed(span: Span, factor: number, around: number, whole: Span): Span {
  const from = around - (around - span.from) / factor;
  return fitWithin({ from, to: from + lengthOf(span) / factor }, whole);
}

export function positionOf(time: number, shown: Span, width: number): number {
  return ((time - shown.from) / lengthOf(shown)) * width;
}

export function timeAt(x: number, shown: Span, width: number): number {
  return shown.from + (x / width) * lengthOf(shown);
}

/** The time at a pixel, without the digits that a pixel cannot tell apart. */
export function roundTimeAt(x: number, shown: Span, width: number): number {
  const step = 10 ** Math.floor(Math.log10(lengthOf(shown) / width));
  return clamp(Math.round(timeAt(x, shown, width) / step) * step, shown);
}

/** d3-zoom's scale and offset for a span, and back. */
export function transformOf(shown: Span, whole: Span, width: number): { k: number; x: number } {
  return { k: lengthOf(whole) / lengthOf(shown), x: positionOf(whole.from, shown, width) };
}

export function spanOf({ k, x }: { k: number; x: number }, whole: Span, width: number): Span {
  const from = timeAt(-x / k, whole, width);
  return k <= 1 ? whole : fitWithin({ from, to: from + lengthOf(whole) / k }, whole);
}

function formatClock(unixMicroseconds: number, step: number): string {
  const digits = Math.min(6, Math.max(0, Math.ceil(6 - Math.log10(step) - 1e-9)));
  const whole = Math.round(unixMicroseconds);
  const clock = new Date(Math.floor(whole / 1000)).toLocaleTimeString("en-GB");
  const fraction = String(whole % 1e6).padStart(6, "0");
  return digits > 0 ? `${clock}.${fraction.slice(0, digits)}` : clock;
}

/** Round times of the run; or of the day, given the Unix time in microseconds at which the run began. */
export function ticksOf(shown: Span, width: number, clockStart?: number): Tick[] {
  const offset = (clockStart ?? 0) % 1e9;
  const scale = scaleLinear().domain([shown.from + offset, shown.to + offset]);
  const times = scale.ticks(Math.max(2, width / TICK_SPACING)).map((time) => time - offset);
  const [first = 0, second = first + lengthOf(shown)] = times;
  const step = Number((second - first).toPrecision(1));
  return times.map((time) => ({
    time,
    label: clockStart === undefined ? formatInstant(time, step, shown.to) : formatClock(clockStart + time, step),
  }));
}

/** Where labels start so that none overlaps another: each just after its anchor, else just before it, else nowhere.
 * Earlier labels have the first choice, and take a side that covers no other anchor if there is one. */
export function placeLabels(labels: readonly { x: number; width: number }[], room: number): (number | undefined)[] {
  const taken: Span[] = [];
  const isFree = ({ from, to }: Span) =>
    from >= 0 && to <= room && taken.every((other) => to <= other.from || from >= other.to);
  const coversNoAnchor = ({ from, to }: Span) => labels.every(({ x }) => x <= from || x >= to);
  return labels.map(({ x, width }) => {
    const sides = [between(x, x + width), between(x - width, x)].filter(isFree);
    const side = sides.find(coversNoAnchor) ?? sides[0];
    if (side) taken.push(side);
    return side?.from;
  });
}
