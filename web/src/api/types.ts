/**
 * The server's JSON API; docs/api.md is its manual.
 *
 * The page is at /TOKEN/ and asks for `api/ROUTE?QUERY` with GET. A parameter has the name and the syntax of the
 * command's flag, and may be left out. Times are microseconds since the recording's start. A failure is a `Failure`
 * with a status of 400 or above.
 */

export interface Failure {
  error: string;
}

/** Every answer has the warnings of the files that it read. */
export interface Answer {
  warnings: string[];
}

/** `peak`, `end`, a time such as `1200us`, or the `moment` of a mark or snapshot. */
export type Moment = string;

export interface FileQuery {
  /** An index into `Files.files`; 0 by default. */
  file?: number;
}

/** The filters of `holdfast top`. A range is `FROM..TO`, with units, and either end may be missing. */
export interface Filters {
  focus?: string | string[];
  ignore?: string | string[];
  hide?: string | string[];
  process?: string;
  allocated?: string;
  /** A range, or `never`. */
  collected?: string;
  live?: string;
  lifetime?: string;
  size?: string;
  heap?: string;
}

/** Without `at`, all that was allocated; with it, what is live then. */
export interface AllocationQuery extends FileQuery, Filters {
  at?: Moment;
}

/** Without `at`, the largest snapshot. */
export interface SnapshotQuery extends FileQuery {
  at?: Moment;
}

export type SiteGrouping = "function" | "line" | "module" | "file";
export type HeapGrouping = "root" | "site" | "type" | "ref";

export interface Files extends Answer {
  version: string;
  /** Whether `source` can give text. */
  has_source: boolean;
  files: { name: string; info: Info }[];
}

export interface NamedMoment {
  name: string;
  time_us: number;
  moment: Moment;
}

/** `holdfast info --json`. */
export interface Info extends Answer {
  format: string;
  marks: NamedMoment[];
  snapshots: (NamedMoment & { total_bytes: number; total_blocks: number })[];
  processes: { pid: number; executable?: string; command_line?: string; runtime?: string }[];
  allocations?: {
    sample_rate: number;
    word_size: number;
    alloc_events: number;
    promote_events: number;
    collect_events: number;
    total_samples: number;
    duration_us: number;
    peak_live_samples: number;
    peak_time_us: number;
    live_samples_at_end: number;
  };
}

/** One sentence of the overview, with what a click on it should show. */
export interface Finding {
  kind: "peak" | "site" | "holder" | "growth" | "churn" | "note";
  text: string;
  at?: Moment;
  /** A function that the text names. */
  site?: string;
  /** A dominator node of the snapshot `at`. */
  node?: number;
}

export interface Overview extends Answer {
  findings: Finding[];
}

export interface MemoryQuery extends AllocationQuery {
  /** Times; the whole run by default. */
  from?: string;
  to?: string;
  /** 1000 by default, at most 4000. */
  points?: number;
}

/**
 * Live bytes over time. Each point is the instant in its slice of the range at which most was live, so no peak is
 * lost at any zoom, and `top` at that time gives the same figures. All arrays are as long as `times_us`.
 */
export interface Memory extends Answer {
  from_us: number;
  to_us: number;
  duration_us: number;
  times_us: number[];
  live: number[];
  /** The same functions at every zoom, largest first. With `rest` they add up to `live`. */
  sites: { name: string; live: number[] }[];
  rest: number[];
  /** The part of `live` that the query selects; null if it selects everything. */
  filtered: number[] | null;
  /** Null if the file has no such data; an item is null before the first reading. */
  heap: (number | null)[] | null;
  resident: (number | null)[] | null;
}

export interface TopQuery extends AllocationQuery {
  by?: SiteGrouping;
  sort?: "self" | "total";
  search?: string;
  /** 200 by default, at most 2000. */
  limit?: number;
}

export interface TopRow {
  name: string;
  samples: number;
  bytes: number;
  percent: number;
  /** With all that it calls. */
  total_samples: number;
  total_bytes: number;
  file?: string;
  line?: number;
}

/** `holdfast top --json`. */
export interface Top extends Answer {
  total_samples: number;
  total_bytes: number;
  rows: TopRow[];
}

export interface FlameQuery extends AllocationQuery {
  /** With `callers` the root's children are the allocating functions, and theirs are their callers. */
  direction?: "callees" | "callers";
  /** Roots the tree at this function. */
  function?: string;
  /** The `id` of the node to zoom into, from an answer to the same query. */
  node?: number;
  search?: string;
}

export interface Frame {
  name: string;
  file: string;
  line: number;
}

/** What `total` has beyond `self` and the children's totals is in children too small to send. */
export interface FlameNode {
  id: number;
  /** An index into `nodes`; -1 for the root. */
  parent: number;
  /** An index into `frames`. */
  frame: number;
  self: number;
  total: number;
  /** Whether `search` matches its name. */
  matched?: true;
}

/** A tree in preorder, largest child first: the root, the chain down to `nodes[zoomed]`, then that node's subtree. */
export interface Flame<Node = FlameNode> extends Answer {
  /** `self` and `total` are in samples; this converts them. */
  bytes_per_sample: number;
  frames: Frame[];
  nodes: Node[];
  zoomed: number;
  /** With `search`: the samples of the whole tree under a matching function, each counted once. */
  matched?: number;
}

/** Bytes by what became of the blocks. The three add up to all that was allocated. */
export interface Fates {
  /** Collected from the minor heap. */
  died_young: number;
  /** Promoted or allocated outside the minor heap, then collected. */
  died_old: number;
  never_collected: number;
}

export interface LifetimeSite extends Fates {
  name: string;
  bytes: number;
  promoted: number;
  /** Of the collected blocks, weighted by bytes; null if there are none. */
  mean_lifetime_us: number | null;
}

export interface Lifetimes extends Answer {
  total: LifetimeSite;
  /** Lifetimes from `from_us` up to but not including `to_us`. Uncollected blocks count until the end of the run. */
  buckets: (Fates & { from_us: number; to_us: number })[];
  sites: LifetimeSite[];
  /** The sites past the limit. */
  rest: LifetimeSite | null;
}

export interface LifetimesQuery extends AllocationQuery {
  by?: SiteGrouping;
  sort?: "bytes" | "promoted" | "never_collected";
  limit?: number;
}

export interface SourceQuery extends AllocationQuery {
  /** A source file as the recording names it. */
  name: string;
  /** A line that must be in `text` if the file is too long to send whole. */
  line?: number;
}

export interface Source extends Answer {
  name: string;
  /** Lines from `first_line` on; null, with the reason in `missing`, if the file cannot be shown. */
  text: string[] | null;
  missing?: string;
  first_line: number;
  line_count: number;
  /** In order of line; `bytes` is allocated by the line itself, `total_bytes` also by what it calls. */
  lines: { line: number; bytes: number; total_bytes: number }[];
}

/** `file` and `from` are the old side, `new-file` (by default `file`) and `to` the new one. */
export interface DiffQuery extends FileQuery, Filters {
  "new-file"?: number;
  from?: Moment;
  to?: Moment;
}

export interface DiffRow {
  name: string;
  old_bytes: number;
  new_bytes: number;
  delta_bytes: number;
}

/** `holdfast diff --json`. */
export interface Diff extends Answer {
  old_bytes: number;
  new_bytes: number;
  rows: DiffRow[];
}

/** In bytes (`bytes_per_sample` is 1). `self` and `total` are old plus new, so that what vanished has a width too. */
export interface DiffFlameNode extends FlameNode {
  old: number;
  new: number;
}

export interface HeapRow {
  name: string;
  blocks: number;
  bytes: number;
  kind?: string;
  node?: number;
}

/** `holdfast heap --json`. */
export interface Heap extends Answer {
  total_blocks: number;
  total_bytes: number;
  rows: HeapRow[];
}

/** From the resident size down; the rows add up to `total_bytes`. */
export interface Account extends Answer {
  total_bytes: number;
  rows: { name: string; bytes: number }[];
}

export interface DominatorNode {
  node: number;
  name: string;
  /** The kind of a root. */
  kind?: string;
  self_bytes: number;
  bytes: number;
  blocks: number;
  has_children: boolean;
}

export interface NodeQuery extends SnapshotQuery {
  /** 0, the program, by default. */
  node?: number;
}

export interface Dominators extends Answer {
  parent: DominatorNode;
  /** Largest first, from `offset` on. */
  children: DominatorNode[];
  /** The children after those. */
  rest: { count: number; bytes: number; blocks: number } | null;
}

/** In preorder, largest child first; `parent` is an index into `nodes`, or -1. */
export interface Icicle extends Answer {
  nodes: (DominatorNode & { parent: number })[];
}

export interface PathStep {
  name: string;
}

/** As in `holdfast why --json`. */
export interface Path {
  bytes: number;
  blocks: number;
  root: { name: string; kind: string; node?: number };
  steps: PathStep[];
}

export interface Why extends Answer {
  paths: Path[];
}

export interface NodeDetails extends Answer {
  node: DominatorNode;
  /** Its dominators, from the program down. */
  ancestors: DominatorNode[];
  path: Path | null;
  /** What it retains, by type and by allocation site. */
  types: HeapRow[];
  sites: HeapRow[];
}

/** Each route's query and answer. */
export interface Routes {
  files: [Record<string, never>, Files];
  overview: [FileQuery, Overview];
  memory: [MemoryQuery, Memory];
  top: [TopQuery, Top];
  flame: [FlameQuery, Flame];
  lifetimes: [LifetimesQuery, Lifetimes];
  source: [SourceQuery, Source];
  diff: [DiffQuery & { by?: SiteGrouping; limit?: number }, Diff];
  "diff/flame": [DiffQuery & Pick<FlameQuery, "direction" | "node" | "search">, Flame<DiffFlameNode>];
  heap: [SnapshotQuery & { by?: HeapGrouping; limit?: number }, Heap];
  "heap/account": [SnapshotQuery, Account];
  "heap/dominators": [NodeQuery & { offset?: number; limit?: number }, Dominators];
  "heap/icicle": [NodeQuery, Icicle];
  "heap/node": [NodeQuery, NodeDetails];
  /** The allocation stacks of what the dominator node `holder` retains. */
  "heap/flame": [SnapshotQuery & { holder?: number } & Pick<FlameQuery, "direction" | "node" | "search">, Flame];
  "heap/why": [SnapshotQuery & { pattern: string; limit?: number }, Why];
  "heap/diff": [DiffQuery & { by?: HeapGrouping; limit?: number }, Diff];
}

/** What an exported page holds in `<script type="application/json" id="answers">`. */
export interface Exported {
  /** By `ROUTE?QUERY`, without the parameters that are at their defaults. */
  answers: Record<string, Answer>;
  left_out: string[];
}
