/* What the lanes and the rows are both drawn with. */
import type { View } from "../../api/types";
import type { Scale } from "../../time/clocks";
import type { Surface } from "../../ui/canvas";

/** Properties of theme.css and timeline.css. */
export const COLOURS = {
  waiting: "--timeline-waiting",
  running: "--timeline-running",
  failed: "--timeline-failed",
  unresolved: "--timeline-unresolved",
  matched: "--timeline-matched",
  resolve: "--timeline-resolve",
  read: "--series-1",
  signal: "--series-5",
  failure: "--timeline-failed",
  busy: "--bar",
  sleep: "--timeline-sleep",
  gc: "--series-2",
  lost: "--timeline-failed",
  counter: "--series-3",
} as const;

export type Palette = Record<keyof typeof COLOURS, string>;

/** The plot, whose left edge is at 0. */
export interface Painter extends Surface {
  readonly palette: Palette;
  readonly view: View;
  readonly xOf: Scale;
  /** The time of the last event. */
  readonly end: number;
  measure(text: string): number;
}

export function painterOf(surface: Surface, view: View, xOf: Scale, end: number): Painter {
  const palette = Object.fromEntries(Object.entries(COLOURS).map(([key, name]) => [key, surface.theme.colour(name)]));
  const widths = new Map<string, number>();
  function measure(text: string) {
    const width = widths.get(text) ?? surface.context.measureText(text).width;
    widths.set(text, width);
    return width;
  }
  return { ...surface, palette: palette as Palette, view, xOf, end, measure };
}

/** At least a pixel wide, and cut near the plot's edges: a canvas loses its precision far outside. */
export function fillTimes(painter: Painter, start: number, end: number, y: number, height: number): void {
  const [left, right] = [Math.max(-2, painter.xOf(start)), Math.min(painter.width + 2, painter.xOf(end))];
  if (right >= left) painter.context.fillRect(left, y, Math.max(1, right - left), height);
}

export function nameIn(view: View, index: number): string {
  return view.names[index] ?? "";
}
