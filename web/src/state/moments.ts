/* Moments as the commands name them: "peak", "end", a time, a mark or a snapshot. */
import type { Info } from "../api/types";
import { formatDuration, parseTime } from "../format/units";
import type { Option } from "../ui/controls";

export type Snapshot = Info["snapshots"][number];

/** Defined if the file says what is live over time, from samples or from censuses. */
export function liveMemoryOf(info: Info): { duration_us: number; peak_time_us: number } | undefined {
  return info.allocations ?? info.census;
}

export function durationOf(info: Info): number {
  return Math.max(
    liveMemoryOf(info)?.duration_us ?? 0,
    info.recorded_us ?? 0,
    info.native?.duration_us ?? 0,
    info.cpu?.duration_us ?? 0,
    (info.timeline?.duration_ns ?? 0) / 1000,
    info.marks.at(-1)?.time_us ?? 0,
    info.snapshots.at(-1)?.time_us ?? 0,
  );
}

function namedMoment(info: Info, moment: string | undefined) {
  return [...info.snapshots, ...info.marks].find((named) => named.moment === moment);
}

export function timeOfMoment(info: Info, moment: string | undefined): number | undefined {
  if (moment === "peak") return liveMemoryOf(info)?.peak_time_us;
  if (moment === "end") return durationOf(info);
  return namedMoment(info, moment)?.time_us ?? parseTime(moment);
}

/** Where there are snapshots, the peak is the largest of them. The moment "peak" of samples counts garbage too. */
export function nameOfSampledPeak(info: Info): string {
  const isNative = info.native !== undefined && info.native === info.allocations;
  return info.snapshots.length > 0 && !isNative ? "high point" : "peak";
}

export function nameOfProcess({ executable, pid }: Info["processes"][number]): string {
  return `${executable.split(/[\\/]/).at(-1) || "process"} ${pid}`;
}

/** To follow "at": "the peak (8.30 s)". */
export function describeMoment(info: Info, moment: string): string {
  const time = timeOfMoment(info, moment);
  const when = time === undefined ? "" : formatDuration(time);
  const named = namedMoment(info, moment);
  const owner = info.processes.length > 1 && info.processes.find(({ selector }) => selector === named?.process);
  if (moment === "end" && info.processes.length > 1) return "each process's own end";
  const name = moment === "peak" ? nameOfSampledPeak(info) : moment;
  if (moment === "peak" || moment === "end") return when ? `the ${name} (${when})` : `the ${name}`;
  if (named)
    return `${"total_bytes" in named ? "snapshot" : "mark"} “${named.name}”${owner ? ` of ${nameOfProcess(owner)}` : ""} (${when})`;
  return when || moment;
}

/** Where a file says which code allocated, if only in all. */
export function hasAllocatingCode(info: Info): boolean {
  return Boolean(liveMemoryOf(info) ?? info.allocated);
}

/** Every named moment, and `current` if it is none of them. */
export function momentOptions(info: Info, current: string | undefined, prefix: string): Option[] {
  const named = [...info.marks, ...info.snapshots].sort((left, right) => left.time_us - right.time_us);
  const moments = new Set(["peak", "end", ...named.map(({ moment }) => moment), ...(current ? [current] : [])]);
  return [...moments].map((id) => ({ id, label: `${prefix}${describeMoment(info, id)}` }));
}

function best(snapshots: readonly Snapshot[], score: (snapshot: Snapshot) => number): Snapshot | undefined {
  return [...snapshots].sort((left, right) => score(right) - score(left))[0];
}

/** The snapshot that says most about a moment: the one of that name, else the nearest, else the largest. */
export function snapshotFor(info: Info, moment: string | undefined): Snapshot | undefined {
  const time = moment === "peak" ? undefined : timeOfMoment(info, moment);
  return (
    info.snapshots.find((snapshot) => snapshot.moment === moment) ??
    best(info.snapshots, (snapshot) => (time === undefined ? snapshot.total_bytes : -Math.abs(snapshot.time_us - time)))
  );
}

export function bytesOfSamples(info: Info, samples: number): number {
  return info.allocations ? (samples * info.allocations.word_size) / 8 / info.allocations.sample_rate : 0;
}
