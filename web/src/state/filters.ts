/* The filters, as settings in the URL. They have the names and the syntax of the commands' flags. */
import type { Filters } from "../api/types";
import { readablePattern, sourceSpelling } from "../format/names";
import { formatDuration, parseTime } from "../format/units";
import { type Changes, pick, type Settings } from "./place";

/** These may be given several times. The setting has one pattern a line. */
export const PATTERN_FILTERS = ["focus", "ignore", "hide"] as const;
export type PatternFilter = (typeof PATTERN_FILTERS)[number];

export const TIME_FILTERS = [
  { id: "allocated", label: "Allocated" },
  { id: "collected", label: "Collected" },
  { id: "live", label: "Live at some time" },
  { id: "live-throughout", label: "Live throughout" },
] as const;

export const HEAPS = [
  { id: "minor", label: "Minor heap" },
  { id: "promoted", label: "Promoted" },
  { id: "major", label: "Major heap" },
  { id: "external", label: "Outside the heap" },
] as const;

/** Not one more heap to add to those, but a measure of its own. */
export const NATIVE_HEAP = { id: "native", label: "C's memory" } as const;

const BLOCK_FILTERS = [...TIME_FILTERS.map(({ id }) => id), "lifetime", "size", "heap", "domain"];
const THREAD_FILTERS = ["during", "thread"];
const PLAIN_FILTERS = [...BLOCK_FILTERS, ...THREAD_FILTERS, "process"];

export const FILTERS = [...PATTERN_FILTERS, ...PLAIN_FILTERS];
export const ALLOCATION_FILTERS = FILTERS.filter((name) => !THREAD_FILTERS.includes(name));
export const CENSUS_FILTERS = [...PATTERN_FILTERS, "process"];
export const CPU_FILTERS = FILTERS.filter((name) => !BLOCK_FILTERS.includes(name));

export function patternsOf(settings: Settings, name: PatternFilter): string[] {
  return settings[name]?.split("\n") ?? [];
}

export function withPattern(settings: Settings, name: PatternFilter, pattern: string): Changes {
  return { [name]: [...new Set([...patternsOf(settings, name), pattern])].join("\n") };
}

export function filtersOf(settings: Settings): Filters {
  const patterns = PATTERN_FILTERS.map((name) => [name, patternsOf(settings, name)]);
  return { ...pick(settings, PLAIN_FILTERS), ...Object.fromEntries(patterns) };
}

export function splitRange(range: string | undefined): [string, string] {
  const [from = "", to = ""] = range?.includes("..") ? range.split("..") : [];
  return [from, to];
}

export function joinRange(from: string, to: string): string | undefined {
  return from || to ? `${from}..${to}` : undefined;
}

export function describeRange(range: string): string {
  const [from, to] = splitRange(range).map((end) => {
    const time = parseTime(end);
    return time === undefined ? end : formatDuration(time);
  });
  if (from && to) return `from ${from} to ${to}`;
  if (from) return `from ${from}`;
  return to ? `up to ${to}` : range;
}

function describePlainFilter(name: string, value: string): string {
  const timeFilter = TIME_FILTERS.find(({ id }) => id === name);
  if (name === "collected" && value === "never") return "Never collected";
  if (name === "during") return `Ran ${describeRange(value)}`;
  if (timeFilter) return `${timeFilter.label} ${describeRange(value)}`;
  if (name === "heap")
    return value.replace(/\w+/g, (heap) => HEAPS.find(({ id }) => id === heap)?.label ?? heap).replaceAll(",", " or ");
  return `${name.charAt(0).toUpperCase()}${name.slice(1)} ${describeRange(value)}`;
}

const PATTERN_WORDS = { focus: "Inside", ignore: "Outside", hide: "Hiding" };

/** Each filter in force, in words, with the change that removes it. */
export function activeFilters(settings: Settings): { text: string; removal: Changes }[] {
  const patterns = PATTERN_FILTERS.flatMap((name) =>
    patternsOf(settings, name).map((pattern, _, all) => ({
      text: `${PATTERN_WORDS[name]} ${sourceSpelling(readablePattern(pattern))}`,
      removal: { [name]: all.filter((other) => other !== pattern).join("\n") },
    })),
  );
  const narrowing = PLAIN_FILTERS.filter((name) => name !== "heap" || settings.heap !== NATIVE_HEAP.id);
  const others = Object.entries(pick(settings, narrowing)).map(([name, value]) => ({
    text: describePlainFilter(name, value),
    removal: { [name]: undefined },
  }));
  return [...patterns, ...others];
}
