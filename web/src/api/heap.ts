/** The queries and answers of the routes on snapshots; types.ts lists the routes. */
import type { Answer, HeapGrouping, SnapshotQuery } from "./types";

export interface Root {
  name: string;
  kind: string;
  detail?: string;
}

export interface HeapRow {
  name: string;
  blocks: number;
  bytes: number;
  percent: number;
  outside_bytes: number;
  /** The last row, for those past the limit. */
  rest?: true;
  /** By root. */
  kind?: string;
  detail?: string;
  roots?: Root[];
  allocated_by?: string | null;
  node?: number;
  /** By mutable cell: how many, and the root that holds them. */
  cells?: number;
  root?: Root | null;
  /** By site; or where the cells were made. */
  function?: string;
  caller?: string | null;
  file?: string;
  line?: number;
  samples?: number;
  error_bytes?: number;
}

/** `holdfast heap --json`. */
export interface Heap extends Answer {
  snapshot: { index: number; name: string; time_us: number };
  by: HeapGrouping;
  /** Whether the runtime marks mutable cells, so that `by=ref` says something. */
  has_cells: boolean;
  exact: boolean;
  total_blocks: number;
  total_bytes: number;
  total_outside_bytes: number;
  rows: HeapRow[];
  /** The rows that own buffers outside the heap, by `outside_bytes`. */
  outside: HeapRow[];
  summary: string[];
  /** The rows add up to the resident size; the one with the key `other` may be negative. */
  account: { resident_bytes: number; rows: { key: string; name: string; bytes: number }[] };
}

/** A group of like blocks in the dominator tree. `bytes`, `blocks` and `outside_bytes` are what it retains. */
export interface DominatorNode {
  id: number;
  parent: number;
  name: string;
  /** `heap` for node 0, the kind of a root, `shared`, `blocks`, `outside` or `other`. */
  kind: string;
  detail: string;
  bytes: number;
  blocks: number;
  outside_bytes: number;
  self_bytes: number;
  self_blocks: number;
  /** The members of the group. */
  count: number;
  /** A folded list or tree. */
  linked: boolean;
  /** Dominated by its parent, but not pointed to by it. */
  indirect: boolean;
  fields: number[];
  field_names?: string[];
  child_count: number;
}

export interface NodeQuery extends SnapshotQuery {
  /** 0, the whole heap, by default. */
  node?: number;
  limit?: number;
}

export interface Children extends Answer {
  node: DominatorNode;
  /** Largest first, from `offset` on. */
  children: DominatorNode[];
  rest: { count: number; bytes: number; blocks: number; outside_bytes: number };
}

/** Parents come before their children, and larger siblings first. The first is the node that was asked for. */
export interface Icicle extends Answer {
  nodes: (DominatorNode & { depth: number })[];
}

export interface Selection extends Answer {
  node: DominatorNode;
  /** From the root down to the node. */
  path: DominatorNode[];
  exact: boolean;
  samples: number;
  sites: {
    name: string;
    function: string;
    caller: string | null;
    file: string;
    line: number;
    bytes: number;
    samples: number;
  }[];
  /** Frames are innermost first. */
  stacks: {
    bytes: number;
    samples: number;
    depth: number;
    frames: { function: string; file: string; line: number }[];
  }[];
}

export interface PathStep {
  /** Only from `heap/holders`. */
  id?: number;
  name: string;
  count: number;
  linked: boolean;
  indirect: boolean;
  fields: number[];
  field_names?: string[];
}

export interface Path {
  /** Only from `heap/holders`: the dominator node to select. */
  node?: number;
  bytes: number;
  blocks: number;
  outside_bytes: number;
  percent: number;
  root: Root;
  also_held_by: Root[];
  merged_paths: number;
  steps: PathStep[];
}

/** `holdfast why --json`. */
export interface Why extends Answer {
  pattern: string;
  exact: boolean;
  total_bytes: number;
  total_blocks: number;
  total_outside_bytes: number;
  paths: Path[];
  rest: { count: number; bytes: number; blocks: number };
}
