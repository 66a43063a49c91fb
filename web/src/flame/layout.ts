/* Where the boxes of a flame graph lie. Any weighted tree will do: call stacks, or what keeps what alive. */
import type { Span } from "../time/span";

export const BOX_HEIGHT = 20;
const TRUNK_SHARE = 0.85;

/** The stretch that the zoomed node covers. Its length is also the most that the wheel can magnify. */
export const FULL_WIDTH: Span = { from: 0, to: 500 };

/** A tree is a list in which parents come before their children, and siblings in the order to draw them. */
export interface TreeNode {
  readonly id: number;
  /** An index into the list; -1 for the root. */
  readonly parent: number;
  readonly name: string;
  readonly total: number;
}

type Weighted = Omit<TreeNode, "name">;

export interface Box<Node> extends Span {
  readonly node: Node;
  readonly depth: number;
  readonly parent: Box<Node> | undefined;
}

export interface Layout<Node> {
  /** By depth, each from left to right. */
  readonly rows: readonly (readonly Box<Node>[])[];
  readonly byId: ReadonlyMap<number, Box<Node>>;
  readonly zoomed: Box<Node> | undefined;
  /** Boxes outside it cannot come into sight. */
  readonly extent: Span;
}

/** How much weight lies to the left of each node. */
function offsetsOf(nodes: readonly Weighted[]): number[] {
  const nextChild: number[] = [];
  return nodes.map(({ parent, total }, index) => {
    const offset = nextChild[parent] ?? 0;
    if (parent >= 0) nextChild[parent] = offset + total;
    nextChild[index] = offset;
    return offset;
  });
}

/** The zoomed node, or else the root, covers FULL_WIDTH; its ancestors and their other children lie beyond it. */
export function layOut<Node extends Weighted>(nodes: readonly Node[], zoomedId: number | undefined): Layout<Node> {
  const offsets = offsetsOf(nodes);
  const zoomedIndex = Math.max(
    0,
    nodes.findIndex(({ id }) => id === zoomedId),
  );
  const origin = offsets[zoomedIndex] ?? 0;
  const scale = FULL_WIDTH.to / (nodes[zoomedIndex]?.total || 1);
  const boxes: Box<Node>[] = [];
  const rows: Box<Node>[][] = [];
  for (const [index, node] of nodes.entries()) {
    const parent = boxes[node.parent];
    const depth = parent ? parent.depth + 1 : 0;
    const from = ((offsets[index] ?? 0) - origin) * scale;
    const box = { node, depth, parent, from, to: from + node.total * scale };
    boxes.push(box);
    rows[depth] ??= [];
    rows[depth].push(box);
  }
  for (const row of rows) row.sort((left, right) => left.from - right.from);
  return {
    rows,
    byId: new Map(boxes.map((box) => [box.node.id, box])),
    zoomed: boxes[zoomedIndex],
    extent: FULL_WIDTH,
  };
}

/** Boxes that only touch the span, give or take rounding, are not in it. */
export function overlaps(box: Span, span: Span): boolean {
  return box.to > span.from + 1e-6 && box.from < span.to - 1e-6;
}

export function boxAt<Node>(layout: Layout<Node>, depth: number, position: number): Box<Node> | undefined {
  return layout.rows[depth]?.find(({ from, to }) => position >= from && position < to);
}

export function rowCount(layout: Layout<unknown>): number {
  return layout.rows.findLastIndex((row) => row.some((box) => overlaps(box, layout.extent))) + 1;
}

/** The depth to which nearly all of the zoomed node's weight goes through one chain of boxes. */
export function trunkDepth(layout: Layout<TreeNode>): number {
  let depth = layout.zoomed?.depth ?? 0;
  const least = TRUNK_SHARE * (layout.zoomed?.node.total ?? Number.POSITIVE_INFINITY);
  while (layout.rows[depth + 1]?.some((box) => overlaps(box, layout.extent) && box.node.total >= least)) depth++;
  return depth;
}

export type Step = "parent" | "child" | "left" | "right";

/** The box that an arrow key leads to, among those in sight. */
export function neighbour<Node>(layout: Layout<Node>, box: Box<Node>, step: Step): Box<Node> | undefined {
  const inSight = (depth: number) => layout.rows[depth]?.filter((other) => overlaps(other, layout.extent)) ?? [];
  if (step === "parent") return box.parent;
  if (step === "child") return inSight(box.depth + 1).find(({ parent }) => parent === box);
  const row = inSight(box.depth);
  return row[row.indexOf(box) + (step === "left" ? -1 : 1)];
}

/** What the screen showed before zooming to `box`, in the coordinates that hold after it. */
export function spanAfterZoom(shown: Span, box: Span): Span {
  const scale = FULL_WIDTH.to / (box.to - box.from || 1);
  return { from: (shown.from - box.from) * scale, to: (shown.to - box.from) * scale };
}

/** Part of the way from one view to another, such that every edge moves across the screen at an even pace. */
export function blend(start: Span, end: Span, progress: number): Span {
  const startWeight = (1 - progress) / (start.to - start.from);
  const endWeight = progress / (end.to - end.from);
  const from = (start.from * startWeight + end.from * endWeight) / (startWeight + endWeight);
  return { from, to: from + 1 / (startWeight + endWeight) };
}
