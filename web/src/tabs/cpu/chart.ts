/* A flame chart's layout: each call lies where it ran. */
import type { CpuChart, Frame } from "../../api/types";
import type { Box, Layout, TreeNode } from "../../flame/layout";

export interface Run extends TreeNode, Omit<Frame, "name"> {
  readonly samples: number;
}

/** A box's id is its index, and its total its length. */
export function layOutChart({ boxes, frames, from_us, to_us }: CpuChart): Layout<Run> {
  const rows: Box<Run>[][] = [];
  const byId = new Map<number, Box<Run>>();
  for (const [id, { frame, depth, from_us: from, to_us: to, samples }] of boxes.entries()) {
    while (rows.length <= depth) rows.push([]);
    const parent = rows[depth - 1]?.at(-1);
    const node = {
      name: "",
      file: "",
      line: 0,
      ...frames[frame],
      id,
      parent: parent?.node.id ?? -1,
      total: to - from,
      samples,
    };
    const box = { node, depth, parent, from, to };
    rows[depth]?.push(box);
    byId.set(id, box);
  }
  return { rows, byId, zoomed: undefined, extent: { from: from_us, to: to_us } };
}

/** A box by its depth and a time within it, which name the same call at every zoom. */
export function spellBox({ depth, from, to }: Box<Run>): string {
  return `${depth}-${((from + to) / 2).toFixed(1)}`;
}
