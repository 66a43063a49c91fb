import { fitName, sourceSpelling } from "../format/names";
import { neutralFill } from "../theme/colours";
import { positionOf, type Span } from "../time/span";
import type { Surface } from "../ui/canvas";
import { BOX_HEIGHT, type Box, type Layout, overlaps, type TreeNode } from "./layout";

const PADDING = 5;
const NARROWEST_LABEL = 24;
const MATCH_FILL = { light: "oklch(0.87 0.15 90)", dark: "oklch(0.52 0.11 80)" };

export interface Appearance<Node> {
  fillOf(node: Node, dark: boolean): string;
  /** Shown after the name, where there is room. */
  figureOf(node: Node): string;
  /** During a search: only what it picks out is coloured. */
  isMatch?: ((node: Node) => boolean) | undefined;
}

export interface Scene<Node> extends Appearance<Node> {
  layout: Layout<Node>;
  shown: Span;
  /** The upper edge of a row, on the canvas. */
  topOf(depth: number): number;
  selected: Box<Node> | undefined;
  hovered: Box<Node> | undefined;
}

/** Cut to the canvas, so that the label of a box that begins off the screen stays in sight. */
function edgesOf(box: Span, shown: Span, width: number): { left: number; room: number } {
  const left = Math.max(0, positionOf(box.from, shown, width));
  return { left, room: Math.min(width, positionOf(box.to, shown, width)) - left };
}

function fillOf<Node>({ theme }: Surface, scene: Scene<Node>, node: Node): string {
  if (!scene.isMatch) return scene.fillOf(node, theme.dark);
  return scene.isMatch(node) ? MATCH_FILL[theme.dark ? "dark" : "light"] : neutralFill(theme.dark);
}

function drawBox<Node extends TreeNode>(surface: Surface, scene: Scene<Node>, box: Box<Node>): void {
  const { context, theme, width } = surface;
  const { left, room } = edgesOf(box, scene.shown, width);
  const top = scene.topOf(box.depth);
  const opacity = box.depth < (scene.layout.zoomed?.depth ?? 0) ? 0.55 : 1;
  context.globalAlpha = opacity;
  context.fillStyle = fillOf(surface, scene, box.node);
  context.beginPath();
  context.roundRect(left, top, room > 2 ? room - 1 : room, BOX_HEIGHT - 1, room > 8 ? 2 : 0);
  context.fill();
  if (room < NARROWEST_LABEL) return;

  const measure = (text: string) => context.measureText(text).width;
  const name = sourceSpelling(box.node.name);
  const label = fitName(name, room - 2 * PADDING, measure);
  context.fillStyle = theme.text;
  context.fillText(label, left + PADDING, top + BOX_HEIGHT / 2);
  if (label !== name) return;
  const figure = scene.figureOf(box.node);
  const figureLeft = measure(label) + 3 * PADDING;
  context.globalAlpha = 0.68 * opacity;
  if (figureLeft + measure(figure) + PADDING <= room) context.fillText(figure, left + figureLeft, top + BOX_HEIGHT / 2);
}

function outline<Node>({ context, width }: Surface, scene: Scene<Node>, box: Box<Node>, thickness: number): void {
  const { left, room } = edgesOf(box, scene.shown, width);
  const inset = thickness / 2;
  if (room <= 0) return;
  context.lineWidth = thickness;
  context.strokeRect(left + inset, scene.topOf(box.depth) + inset, room - 1 - thickness, BOX_HEIGHT - 1 - thickness);
}

export function drawFlame<Node extends TreeNode>(surface: Surface, scene: Scene<Node>): void {
  const { context, theme, height } = surface;
  for (const [depth, row] of scene.layout.rows.entries()) {
    const top = scene.topOf(depth);
    if (top <= -BOX_HEIGHT || top >= height) continue;
    for (const box of row) if (overlaps(box, scene.shown)) drawBox(surface, scene, box);
  }
  context.globalAlpha = 1;
  context.strokeStyle = theme.text;
  if (scene.hovered) outline(surface, scene, scene.hovered, 1);
  context.strokeStyle = theme.accent;
  if (scene.selected) outline(surface, scene, scene.selected, 2);
}
