/* The timeline's routes; docs/timeline-api.md is their manual. Times are nanoseconds since the file's start. */
import type { Answer, FileQuery } from "../../api/types";

export type LaneKind = "running" | "sleep" | "gc" | "phase" | "span" | "note" | "lost";

export interface Lane {
  process: number;
  number: number;
  /** Of its first and its last event. */
  start_ns: number;
  end_ns: number;
  depths: Record<LaneKind, number>;
  too_deep: number;
}

export interface Counter {
  id: number;
  name: string;
  process: number;
  /** Of one of the runtime's counters. */
  lane: number | null;
  least: number;
  greatest: number;
}

export interface Outline extends Answer {
  end_ns: number;
  row_count: number;
  lane_count: number;
  counter_count: number;
  lanes: Lane[];
  counters: Counter[];
  processes: { pid: number; executable: string; first_row: number }[];
}

export const STATES = ["pending", "resolved", "failed", "cancelled", "merged", "unresolved"] as const;
export const ROLES = ["task", "labelled", "object", "span"] as const;
export const ARROW_KINDS = ["resolve", "read", "failure", "signal"] as const;
export type State = (typeof STATES)[number];

/** A `name` is an index into `View.names`, and a missing row is -1. */
export type Line = [
  start: number,
  end: number,
  name: number,
  task: number,
  state: number,
  role: number,
  parentRow: number,
  mergedRow: number,
  matches: number,
];
export type LaneItem = [start: number, end: number, name: number, task?: number, row?: number, lineEnd?: number];
export type Group = [start: number, end: number, count: number, covered: number];
export type Arrow = [leaves: number, arrives: number, fromRow: number, toRow: number, kind: number];
export type Note = [time: number, row: number, name: number, task: number];
export type CounterStep = [time: number, last: number, least: number, greatest: number];

export interface RowStrip {
  kind: "lines" | "band" | "failed" | "unresolved" | "matched";
  row: number;
  rows: number;
  items: Line[];
  groups: Group[];
}

export interface LaneStrip {
  kind: LaneKind;
  lane: number;
  depth: number;
  items: LaneItem[];
  groups: Group[];
}

export interface View extends Answer {
  from_ns: number;
  to_ns: number;
  cell_ns: number;
  names: string[];
  rows: RowStrip[];
  lanes: LaneStrip[];
  arrows: Arrow[];
  notes: Note[];
  counters: { id: number; steps: CounterStep[] }[];
  hidden_arrows: number;
  hidden_notes: number;
}

export interface Task {
  task: number;
  name: string;
  state: State;
  row: number;
  start_ns: number;
  end_ns: number;
}

export interface Step extends Task {
  from_ns: number;
  to_ns: number;
  cause: "create" | "read" | "resolve" | "fail" | "cancel" | "signal" | null;
}

export interface TaskDetails extends Task, Answer {
  id: string;
  process: number;
  kind: string;
  failure: string;
  function: string;
  file: string;
  line: number;
  created: boolean;
  parent: Task | null;
  ended_by: Task | null;
  chain: Step[];
  chain_is_cut: boolean;
}

export interface Activity extends Answer {
  running_ns: number;
  sleep_ns: number;
  gc_ns: number;
  row_count: number;
  rows: { kind: LaneKind; name: string; longest: Task | null; time_ns: number; count: number }[];
}

export interface RangeQuery extends FileQuery {
  from?: string;
  to?: string;
  limit?: number;
}

export interface ViewQuery extends RangeQuery {
  "first-row"?: number;
  rows?: number;
  "first-lane"?: number;
  counter?: string[];
  search?: string;
}

declare module "../../api/types" {
  interface Routes {
    timeline: [FileQuery, Outline];
    "timeline/view": [ViewQuery, View];
    "timeline/task": [FileQuery & { task: number }, TaskDetails];
    "timeline/tasks": [
      FileQuery & { search?: string; state?: string; limit?: number },
      Answer & { count: number; tasks: Task[] },
    ];
    "timeline/range": [RangeQuery, Activity];
  }
}
