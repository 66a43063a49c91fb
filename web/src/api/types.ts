/**
 * The server's JSON API; docs/api.md is its manual.
 *
 * The page is at /TOKEN/ and asks for `api/ROUTE?QUERY` with GET. A parameter has the name and the syntax of the
 * command's flag, and may be left out. Times are microseconds since the recording's start. A failure is a `Failure`
 * with a status of 400 or above.
 */

import type { Children, Heap, Icicle, NodeQuery, Selection, Why } from "./heap";

export type * from "./heap";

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
  "live-throughout"?: string;
  lifetime?: string;
  size?: string;
  /** Any of `minor`, `promoted`, `major` and `external`, with commas between. */
  heap?: string;
  domain?: string;
  /** For CPU samples, which take only these two, the patterns and `process`. */
  during?: string;
  thread?: string;
}

/** Without `at`, all that was allocated; with it, what is live then. */
export interface AllocationQuery extends FileQuery, Filters {
  at?: Moment;
}

/** With `cpu`, CPU samples. In the answer, each key that ends in `bytes` then ends in `time_ns` instead, or is absent if
 * the file does not say how long a sample is. */
export interface SampleQuery extends AllocationQuery {
  cpu?: 1;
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

export interface Thread {
  id: number;
  pid: number;
  name: string;
}

/** `holdfast info --json`. */
export interface Info extends Answer {
  format: string;
  /** The wall clock at time 0. */
  start_unix_us?: number;
  marks: NamedMoment[];
  snapshots: (NamedMoment & { total_bytes: number; total_blocks: number })[];
  processes: {
    pid: number;
    executable?: string;
    command_line?: string;
    runtime?: string;
    host?: string;
    gc_settings?: string;
    context?: string;
  }[];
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
  /** Exact counts of the heap at intervals. Without `allocations`, their routes give the census at `at`, by default the
   * peak, and a sample is a byte. */
  census?: { peak_bytes: number; peak_time_us: number; duration_us: number };
  /** `duration_us` is 0 if the samples have no times. */
  cpu?: { samples: number; complete_stacks: number; duration_us: number; period_ns?: number; threads: Thread[] };
  timeline?: {
    events: number;
    tasks: number;
    failed: number;
    unresolved: number;
    lanes: number;
    gaps: number;
    duration_ns: number;
  };
}

/** One sentence of the overview, with what a click on it should show. */
export interface Finding {
  kind: "peak" | "site" | "holder" | "growth" | "churn" | "cpu" | "note";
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
 * Live bytes over time. Between the range's ends, each point is the microsecond of its slice at which most was live,
 * so no peak is lost at any zoom, and `top` at that time agrees. All arrays are as long as `times_us`.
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

export interface TopQuery extends SampleQuery {
  by?: SiteGrouping;
  /** Adds `inclusive_samples` and `inclusive_bytes` to the rows. */
  inclusive?: 1;
  sort?: "self" | "inclusive";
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
  inclusive_samples?: number;
  inclusive_bytes?: number;
  /** With `file` and `line`, where it has most samples. */
  function?: string;
  /** Of `bytes`, at 95% confidence. */
  error_bytes: number;
  /** For a row in the standard library, the nearest functions outside it, largest first. */
  callers?: { name: string; samples: number }[];
  file?: string;
  line?: number;
}

export interface Total extends Answer {
  total_samples: number;
  total_bytes: number;
  total_error_bytes: number;
  exact: boolean;
}

/** `holdfast top --json`. */
export interface Top extends Total {
  rows: TopRow[];
  /** The rows past the limit. */
  rest: { count: number; samples: number; bytes: number };
}

export interface FlameQuery extends SampleQuery {
  /** With `callers` the root's children are the allocating functions, and theirs are their callers. */
  direction?: "callees" | "callers";
  /** Roots the tree at this function. */
  function?: string;
  /** The `id` of the node to zoom into, from an earlier answer. */
  node?: number;
  /** With `function`: the `id` of a node of its tree in the other direction. Only that node's stacks count. */
  opposite?: number;
  search?: string;
}

export interface Frame {
  name: string;
  file: string;
  line: number;
}

/** What `total` has beyond `self` and the children's totals is in children too small to send. */
export interface FlameNode {
  /** The same for the same chain of names as long as the server runs, whatever the filters; 0 for the root. */
  id: number;
  /** An index into `nodes`; -1 for the root. */
  parent: number;
  /** An index into `frames`. */
  frame: number;
  self: number;
  total: number;
}

/** A tree in preorder, largest child first: the root, the chain down to `nodes[zoomed]`, then that node's subtree. */
export interface Flame<Node = FlameNode> extends Answer {
  /** `self` and `total` are in samples; this converts them. */
  bytes_per_sample?: number;
  /** In its place for CPU samples; 0 if it is not known. */
  ns_per_sample?: number;
  frames: Frame[];
  nodes: Node[];
  zoomed: number;
  /** With `search`: the samples under a matching function, each counted once. Not with `function`. */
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

export interface SourceQuery extends SampleQuery {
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
  /** The file on disk that `text` is from. */
  path?: string;
  first_line: number;
  line_count: number;
  /** In order of line; `bytes` is allocated by the line itself, `total_bytes` also by what it calls. */
  lines: { line: number; bytes: number; total_bytes: number }[];
}

/** `file` and `from` are the old side, `new-file` (by default `file`) and `to` the new one. */
export interface DiffQuery extends FileQuery, Filters {
  "new-file"?: number;
  /** With it, `from` and `to` are ranges. */
  cpu?: 1;
  from?: Moment;
  to?: Moment;
}

export interface DiffRow {
  name: string;
  old_bytes: number;
  new_bytes: number;
  /** Of samples: whether sampling alone could explain the change. */
  within_error?: boolean;
  file?: string;
  line?: number;
  callers?: TopRow["callers"];
  /** Of snapshots. */
  kind?: string;
  steady?: boolean;
  old_outside_bytes?: number;
  new_outside_bytes?: number;
}

/** `holdfast diff --json`. */
export interface Diff extends Answer, Omit<DiffRow, "name"> {
  by: SiteGrouping | HeapGrouping;
  rest: { count: number };
  rows: DiffRow[];
}

/** In bytes (`bytes_per_sample` is 1). `self` and `total` are old plus new, so that what vanished has a width too. */
export interface DiffFlameNode extends FlameNode {
  old: number;
  new: number;
}

export interface SpanQuery extends FileQuery, Filters {
  /** Times; the whole run by default. */
  from?: string;
  to?: string;
  limit?: number;
}

/** Samples in each slice of time; `filtered` is the part that the query selects, or null if it selects all. */
export interface Slices {
  samples: number[];
  filtered: number[] | null;
}

export interface CpuThreads extends Answer {
  ns_per_sample: number;
  /** One more than there are slices. */
  edges_us: number[];
  /** Busiest first, and the same at every zoom. */
  threads: (Thread & Slices)[];
  rest: (Slices & { count: number }) | null;
}

/** One thread's calls, by their start and then their depth. */
export interface CpuChart extends Answer {
  from_us: number;
  to_us: number;
  /** The busiest that the filters keep. */
  thread: Thread | null;
  frames: Frame[];
  boxes: { frame: number; depth: number; from_us: number; to_us: number; samples: number }[];
  /** Shorter calls are left out. */
  least_us: number;
  /** A box spans shorter pauses. */
  bridged_us: number;
  /** Of the recorder or with incomplete stacks, and treated as pauses. */
  skipped_samples: number;
}

/** Each route's query and answer. */
export interface Routes {
  files: [Record<string, never>, Files];
  overview: [FileQuery, Overview];
  memory: [MemoryQuery, Memory];
  total: [SampleQuery, Total];
  top: [TopQuery, Top];
  flame: [FlameQuery, Flame];
  lifetimes: [LifetimesQuery, Lifetimes];
  source: [SourceQuery, Source];
  diff: [DiffQuery & { by?: SiteGrouping; limit?: number }, Diff];
  "diff/flame": [DiffQuery & Pick<FlameQuery, "direction" | "node" | "search">, Flame<DiffFlameNode>];
  "cpu/threads": [SpanQuery, CpuThreads];
  "cpu/chart": [SpanQuery, CpuChart];
  heap: [SnapshotQuery & { by?: HeapGrouping; limit?: number }, Heap];
  "heap/children": [NodeQuery & { offset?: number }, Children];
  "heap/icicle": [NodeQuery, Icicle];
  "heap/selection": [NodeQuery, Selection];
  /** As `heap/why`, but along the dominator tree. */
  "heap/holders": [SnapshotQuery & { pattern: string; limit?: number }, Why];
  /** The allocation stacks of what the dominator node `holder` retains. */
  "heap/flame": [SnapshotQuery & { holder?: number } & Pick<FlameQuery, "direction" | "node" | "search">, Flame];
  "heap/why": [SnapshotQuery & { pattern: string; limit?: number }, Why];
  "heap/diff": [DiffQuery & { by?: HeapGrouping; series?: 1; limit?: number }, Diff];
}

/** What an exported page holds in `<script type="application/json" id="answers">`. */
export interface Exported {
  /** By `ROUTE?QUERY`, without the parameters that are at their defaults. */
  answers: Record<string, Answer>;
  ignored: Record<string, string>;
  left_out: string[];
}
