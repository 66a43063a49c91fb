/* The parts of a time chart that all tracks share. */
import { fitStart } from "../format/names";
import type { Surface } from "../ui/canvas";
import { clamp, placeLabels, positionOf, type Span, type Tick } from "./span";

export const GUTTER = 64;
export const AXIS_HEIGHT = 24;
export const MARKER_HEIGHT = 20;
const LONGEST_MARKER_LABEL = 140;

export interface Marker {
  readonly id: string;
  readonly label: string;
  readonly time: number;
  readonly shape: "diamond" | "triangle" | "dot";
}

export interface Overlay {
  readonly shown: Span;
  readonly markers: readonly Marker[];
  readonly moment: number | undefined;
  readonly range: Span | undefined;
  readonly pointer: number | undefined;
}

export function drawAxis({ context, theme, width }: Surface, shown: Span, ticks: readonly Tick[]): void {
  context.fillStyle = theme.line;
  context.fillRect(GUTTER, 0, width - GUTTER, 1);
  context.fillStyle = theme.muted;
  for (const { time, label } of ticks) {
    const x = Math.round(GUTTER + positionOf(time, shown, width - GUTTER));
    const labelWidth = context.measureText(label).width;
    context.fillRect(x, 0, 1, 4);
    context.fillText(label, Math.min(x - labelWidth / 2, width - labelWidth), 14);
  }
}

function drawMarkerShape(context: CanvasRenderingContext2D, shape: Marker["shape"], x: number, y: number): void {
  context.beginPath();
  if (shape === "dot") {
    context.arc(x, y, 3, 0, 2 * Math.PI);
  } else {
    const shoulder = shape === "diamond" ? y : y - 4;
    context.moveTo(x, y + 5);
    context.lineTo(x - 4.5, shoulder);
    context.lineTo(x, shape === "diamond" ? y - 5 : shoulder);
    context.lineTo(x + 4.5, shoulder);
  }
  context.fill();
}

function drawMarkers({ context, theme, width, height }: Surface, { shown, markers }: Overlay): void {
  const measure = (text: string) => context.measureText(text).width;
  const inSight = markers
    .filter(({ time }) => time >= shown.from && time <= shown.to)
    .map(({ time, label, shape }) => {
      const text = fitStart(label, LONGEST_MARKER_LABEL, measure);
      const x = Math.min(width - 1, Math.round(positionOf(time, shown, width)));
      return { shape, text, x, width: measure(text) + 20 };
    });
  const starts = placeLabels(inSight, width);
  const middle = MARKER_HEIGHT / 2;
  context.fillStyle = theme.muted;
  for (const [index, { x, shape }] of inSight.entries()) {
    context.globalAlpha = starts[index] === undefined ? 0.12 : 0.4;
    context.fillRect(x, middle, 1, height);
    context.globalAlpha = 1;
    drawMarkerShape(context, shape, clamp(x + 0.5, { from: 4.5, to: width - 4.5 }), middle);
  }
  for (const [index, label] of inSight.entries()) {
    const start = starts[index];
    if (start === undefined) continue;
    context.clearRect(start + 8, 0, label.width - 18, MARKER_HEIGHT - 3);
    context.fillText(label.text, start + 9, middle);
  }
}

export function drawOverlay(surface: Surface, overlay: Overlay): void {
  const { context, theme, width, height } = surface;
  const { shown, moment, range, pointer } = overlay;
  const positionAt = (time: number) => Math.round(positionOf(time, shown, width));
  const drawRule = (x: number, thickness: number) =>
    context.fillRect(x - thickness / 2, MARKER_HEIGHT - 4, thickness, height);

  drawMarkers(surface, overlay);
  if (range) {
    const [left, right] = [positionAt(range.from), positionAt(range.to)];
    context.fillStyle = theme.surface;
    context.globalAlpha = 0.5;
    context.fillRect(0, MARKER_HEIGHT, Math.max(0, left), height);
    context.fillRect(right, MARKER_HEIGHT, Math.max(0, width - right), height);
    context.globalAlpha = 1;
    context.fillStyle = theme.accent;
    drawRule(left, 2);
    drawRule(right, 2);
    context.fillRect(left, MARKER_HEIGHT - 4, right - left, 3);
  }
  context.fillStyle = theme.accent;
  if (moment !== undefined) drawRule(positionAt(moment), 2);
  context.fillStyle = theme.text;
  context.globalAlpha = 0.5;
  if (pointer !== undefined) drawRule(Math.round(pointer) + 0.5, 1);
}
