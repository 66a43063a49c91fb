/* What the samples of a view stand for: bytes, or CPU time. The views of calls serve both. */
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Flame, Info } from "../api/types";
import { formatBytes, formatCount, formatDuration } from "../format/units";
import { ALLOCATION_FILTERS, CENSUS_FILTERS, CPU_FILTERS } from "./filters";

export interface Measure {
  readonly isCpu: boolean;
  /** The tab that has its views. */
  readonly tab: string;
  /** The filters that apply to it. */
  readonly filters: readonly string[];
  /** How an answer's keys for it end. */
  readonly key: "bytes" | "time_ns" | "samples";
  readonly title: string;
  /** As in "what a function allocates". */
  readonly verb: string;
  format(amount: number): string;
}

export const BYTES: Measure = {
  isCpu: false,
  tab: "allocations",
  filters: ALLOCATION_FILTERS,
  key: "bytes",
  title: "Bytes",
  verb: "allocates",
  format: formatBytes,
};

const CENSUS_BYTES: Measure = { ...BYTES, filters: CENSUS_FILTERS, verb: "has live" };

/** A census knows nothing of single blocks, so fewer filters apply. */
export function memoryMeasure(...files: readonly Info[]): Measure {
  if (files.every(({ allocations }) => allocations)) return BYTES;
  return files.every(({ census }) => census) ? CENSUS_BYTES : { ...BYTES, filters: CENSUS_FILTERS };
}

/** Of the rows of memory: a census may be by type or by retainer, and not by the code that allocated. */
export function headingOfBands({ census }: Info, ofCode = "Allocated by"): string {
  return census?.bands?.replace(/^./, (letter) => letter.toUpperCase()) ?? ofCode;
}

const CPU_TIME: Measure = {
  isCpu: true,
  tab: "cpu",
  filters: CPU_FILTERS,
  key: "time_ns",
  title: "Time",
  verb: "takes",
  format: (nanoseconds) => formatDuration(nanoseconds / 1000),
};

const CPU_SAMPLES: Measure = { ...CPU_TIME, key: "samples", title: "Samples", format: formatCount };

/** Time, unless a file does not say how much of it a sample stands for. */
export function cpuMeasure(...files: readonly Info[]): Measure {
  return files.every(({ cpu }) => cpu?.period_ns) ? CPU_TIME : CPU_SAMPLES;
}

/** A figure of an answer, such as its "total_bytes" or its "total_time_ns" for the prefix "total_". */
export function amountOf({ key }: Measure, figures: object, prefix = ""): number {
  return (figures as Readonly<Record<string, number | undefined>>)[prefix + key] ?? 0;
}

export function amountInFlame(flame: Flame, weight: number): number {
  return weight * (flame.bytes_per_sample ?? (flame.ns_per_sample || 1 / (flame.parts_per_sample ?? 1)));
}

export const MeasureContext = createContext(BYTES);

export function useMeasure(): Measure {
  return useContext(MeasureContext);
}
