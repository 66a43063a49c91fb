/* Where rows go on the screen. Row N takes up the places from N to N + 1. */
import { clamp } from "../../time/span";

export const ROW_PITCH = 21;
export const MARGIN = 8;
const BISECTIONS = 50;

export interface Projection {
  yOf(place: number): number;
  placeAt(y: number): number;
}

export interface Vertical {
  readonly rows: number;
  readonly height: number;
  /** The place that is shown at full size. */
  readonly focus: number;
  readonly linear: boolean;
}

export function rowsThatFit(height: number): number {
  return Math.max(1, (height - 2 * MARGIN) / ROW_PITCH);
}

/** The foci that give different pictures. */
export function focusBounds({ rows, height, linear }: Omit<Vertical, "focus">) {
  const slack = linear ? Math.min(rows, rowsThatFit(height)) / 2 : 0;
  return { from: slack, to: rows - slack };
}

/** How many rows one unit of tanh's argument must stand for, so that the row at the focus has its full height. */
function spreadOf(before: number, after: number, room: number): number {
  let [low, high] = [0, 1000 * (before + after)];
  for (let step = 0; step < BISECTIONS; step++) {
    const spread = (low + high) / 2;
    if (spread * (Math.tanh(before / spread) + Math.tanh(after / spread)) < room) low = spread;
    else high = spread;
  }
  return high;
}

/** Through tanh, the first and the last row touch the margins, and rows shrink with their distance from the focus. */
export function project(vertical: Vertical): Projection {
  const { rows, height, linear } = vertical;
  const bounds = focusBounds(vertical);
  const focus = clamp(vertical.focus, bounds);
  const room = rowsThatFit(height);
  if (linear || rows <= room) {
    const top = linear ? focus - bounds.from : 0;
    return { yOf: (place) => MARGIN + (place - top) * ROW_PITCH, placeAt: (y) => top + (y - MARGIN) / ROW_PITCH };
  }

  const spread = spreadOf(focus, rows - focus, room);
  const scale = spread * ROW_PITCH;
  const focusY = MARGIN + scale * Math.tanh(focus / spread);
  return {
    yOf: (place) => focusY + scale * Math.tanh((place - focus) / spread),
    placeAt: (y) =>
      clamp(focus + spread * Math.atanh(clamp((y - focusY) / scale, { from: -1, to: 1 })), { from: 0, to: rows }),
  };
}
