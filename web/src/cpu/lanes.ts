/* Arithmetic of the threads' lanes. */
import type { CpuThreads, Thread } from "../api/types";
import { formatCounted } from "../format/units";
import { indexAt } from "../time/series";

export const LANE_HEIGHT = 24;

export interface Lane {
  readonly name: string;
  /** For each slice of time, in cores: all of the load, and the part that the filters keep. */
  readonly load: readonly number[];
  readonly counted: readonly number[];
}

export function nameOfThread({ name, id }: Thread): string {
  return name ? `${name} (${id})` : `thread ${id}`;
}

/** Where a sample's length is not known, the busiest slice counts as one core. */
export function lanesOf({ threads, rest, edges_us, ns_per_sample }: CpuThreads): Lane[] {
  const all = [...threads, ...(rest ? [rest] : [])];
  const perMicrosecond = (samples: readonly number[]) =>
    samples.map((count, index) => count / ((edges_us[index + 1] ?? 0) - (edges_us[index] ?? 0) || 1));
  const busiest = Math.max(...all.map(({ samples }) => Math.max(...perMicrosecond(samples))));
  const sampleLength = ns_per_sample / 1000 || (busiest > 0 ? 1 / busiest : 0);
  const loadOf = (samples: readonly number[]) => perMicrosecond(samples).map((rate) => rate * sampleLength);
  return all.map((lane) => ({
    name: "id" in lane ? nameOfThread(lane) : formatCounted(lane.count, "other thread"),
    load: loadOf(lane.samples),
    counted: loadOf(lane.filtered ?? lane.samples),
  }));
}

export function loadAt(lane: Lane, edges: readonly number[], time: number): number {
  return lane.load[indexAt(edges, time)] ?? 0;
}
