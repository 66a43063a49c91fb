/* How lanes and counters are stacked, from the top down. */
import type { Counter, Info, Lane, LaneKind, Outline } from "../../api/types";

export const LANES_PER_PAGE = 64;
const HEIGHTS = { heading: 18, main: 18, alone: 26, nested: 15, gap: 5, counter: 34 };

export interface Shelf {
  readonly top: number;
  readonly height: number;
  /** In the gutter. */
  readonly title?: string;
  readonly heading?: string;
  readonly lane?: number;
  /** The kinds that it shows, from the back to the front, and at which depth; without one, at all. */
  readonly kinds?: readonly LaneKind[];
  readonly depth?: number;
  /** What the lane is taken to do between its recorded spans. */
  readonly ground?: { readonly colour: "sleep" | "busy"; readonly start: number; readonly end: number } | undefined;
  readonly counter?: Counter;
}

export interface LaneChoice {
  readonly firstLane: number;
  readonly phases: boolean;
  readonly counters: readonly Counter[];
}

export function nameOfLane({ format }: Info, number: number): string {
  if (format === "mirage") return "Lwt";
  return `${/ghc|eventlog/.test(format) ? "Cap" : "Domain"} ${number}`;
}

export function nameOfProcess(outline: Outline, index: number): string {
  const process = outline.processes[index];
  return process ? `${process.executable.split(/[\\/]/).at(-1)} (${process.pid})` : `Process ${index}`;
}

export function nameOfCounter(info: Info, outline: Outline, { name, lane, process }: Counter): string {
  const owners = [
    outline.processes.length > 1 && nameOfProcess(outline, process),
    lane !== null && nameOfLane(info, lane),
  ];
  return [name, ...owners.filter(Boolean)].join(" · ");
}

/** A Mirage trace does not record sleep, and a lane without tasks does not record work. */
function groundOf(info: Info, { depths, start_ns, end_ns }: Lane): Shelf["ground"] {
  if (info.format === "mirage") return { colour: "sleep", start: start_ns, end: end_ns };
  return depths.running === 0 ? { colour: "busy", start: start_ns, end: end_ns } : undefined;
}

export function stackShelves(info: Info, outline: Outline, { firstLane, phases, counters }: LaneChoice) {
  const shelves: Shelf[] = [];
  let top = 0;
  function add(height: number, shelf: Omit<Shelf, "top" | "height">) {
    shelves.push({ ...shelf, top, height });
    top += height;
  }

  const lanes = outline.lanes.slice(firstLane, firstLane + LANES_PER_PAGE);
  for (const [index, facts] of lanes.entries()) {
    const { process, number, depths, too_deep } = facts;
    const lane = firstLane + index;
    if (outline.processes.length > 1 && process !== lanes[index - 1]?.process)
      add(HEIGHTS.heading, { heading: nameOfProcess(outline, process) });
    add(outline.row_count > 0 ? HEIGHTS.main : HEIGHTS.alone, {
      lane,
      ground: groundOf(info, facts),
      title: nameOfLane(info, number),
      kinds: ["running", "sleep", "gc", "lost"],
    });
    for (const kind of phases ? (["phase", "span"] as const) : (["span"] as const))
      for (let depth = 0; depth < depths[kind]; depth++) add(HEIGHTS.nested, { lane, kinds: [kind], depth });
    if (depths.note > 0) add(HEIGHTS.nested, { lane, kinds: ["note"] });
    if (too_deep > 0) add(HEIGHTS.heading, { heading: `${too_deep} spans lie too deep to be shown` });
    top += HEIGHTS.gap;
  }
  for (const counter of counters) add(HEIGHTS.counter, { counter, heading: nameOfCounter(info, outline, counter) });
  return { shelves, height: top };
}
