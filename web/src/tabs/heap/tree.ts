/* The dominator tree and the tree of owners, as rows of a table and as an icicle. */
import type { Children, DominatorNode, SnapshotQuery } from "../../api/types";
import type { TreeNode } from "../../flame/layout";
import type { Changes, Settings } from "../../state/place";

export const WHOLE_HEAP = 0;

/** Without `by`, it is about the dominator tree. */
export type TreeQuery = SnapshotQuery & { by?: "owner"; demote?: string[] | undefined };

/** The setting `demote` has one pattern to a line. */
export function demotedIn(settings: Settings): string[] {
  return settings.demote?.split("\n") ?? [];
}

export function byOwner(query: SnapshotQuery, settings: Settings): TreeQuery {
  return { ...query, by: "owner", demote: demotedIn(settings) };
}

/** A node's number means something in one tree only, so it goes with that tree's view. */
export function picking({ by }: Pick<TreeQuery, "by">, node: number | undefined): Changes {
  return { view: by ? "owners" : "holders", picked: node, owner: undefined };
}

/** Some of a node's children, from `offset` on. The URL lists the pages that are open. */
export interface Page {
  readonly node: number;
  readonly offset: number;
}

export function spellPage({ node, offset }: Page): string {
  return offset > 0 ? `${node}-${offset}` : String(node);
}

export function parsePages(setting: string | undefined): Page[] {
  return [...(setting ?? "").matchAll(/(\d+)(?:-(\d+))?/g)].map(([, node, offset = 0]) => ({
    node: Number(node),
    offset: Number(offset),
  }));
}

export function spellPages(pages: readonly Page[]): string {
  return [...new Set(pages.map(spellPage))].join("_");
}

/** A node; or else the children of `page.node` that are not shown, which `page` would show. */
export interface TreeRow {
  readonly key: string;
  readonly depth: number;
  /** What opening the row asks for. */
  readonly page: Page;
  readonly node?: DominatorNode;
  readonly expanded?: boolean;
  readonly hidden?: number;
  readonly bytes: number;
  readonly blocks: number;
  readonly outside_bytes: number;
}

/** `loaded` has the open pages that have arrived, by their spelling. */
export function treeRows(
  loaded: ReadonlyMap<string, Children>,
  page: Page = { node: WHOLE_HEAP, offset: 0 },
  depth = 0,
): TreeRow[] {
  const answer = loaded.get(spellPage(page));
  if (!answer) return [];
  const rows = answer.children.flatMap((node) => {
    const below = { node: node.id, offset: 0 };
    const row = { ...node, key: String(node.id), depth, page: below, node, expanded: loaded.has(spellPage(below)) };
    return [row, ...treeRows(loaded, below, depth + 1)];
  });
  if (answer.rest.count === 0 || answer.children.length === 0) return rows;
  const next = { node: page.node, offset: page.offset + answer.children.length };
  if (loaded.has(spellPage(next))) return [...rows, ...treeRows(loaded, next, depth)];
  return [...rows, { ...answer.rest, key: spellPage(next), depth, page: next, hidden: answer.rest.count }];
}

export function weightOf({ bytes, outside_bytes }: { bytes: number; outside_bytes: number }): number {
  return bytes + outside_bytes;
}

/** Every program has a few buffers outside the heap. They get a column only where they matter. */
export function isOutsideNotable(heapBytes: number, outsideBytes: number): boolean {
  return outsideBytes > heapBytes / 100;
}

export interface IcicleNode extends TreeNode {
  readonly source: DominatorNode;
  /** The name of the root above it. */
  readonly root: string;
}

/** `nodes` begins with the whole heap, and has parents before their children. */
export function icicleNodes(nodes: readonly DominatorNode[]): IcicleNode[] {
  const indexOf = new Map(nodes.map(({ id }, index) => [id, index]));
  const result: IcicleNode[] = [];
  for (const source of nodes) {
    const parent = source.id === WHOLE_HEAP ? -1 : (indexOf.get(source.parent) ?? 0);
    const root = parent > 0 ? (result[parent]?.root ?? "") : source.name;
    result.push({ id: source.id, parent, name: source.name, total: weightOf(source), source, root });
  }
  return result;
}

/** Where the memory gathers: under the largest root, the last node that has most of what its parent retains. */
export function heaviestHolder(nodes: readonly DominatorNode[]): number | undefined {
  const largestChild = (parent: number) => nodes.find((node) => node.id !== WHOLE_HEAP && node.parent === parent);
  let holder = largestChild(WHOLE_HEAP);
  while (holder) {
    const child = largestChild(holder.id);
    if (!child || weightOf(child) * 2 <= weightOf(holder)) break;
    holder = child;
  }
  return holder?.id;
}
