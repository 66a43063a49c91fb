/* The parts of a process's resident size: their colours, figures and curves. */
import type { MemoryParts, PartFigure } from "../api/types";
import { formatBytes } from "../format/units";
import { seriesProperty } from "../theme/colours";
import type { Curves } from "../time/series";
import { REST_COLOUR } from "./curves";

const SHOWN_SHARE = 0.01;
const MARKS: Record<PartFigure, string> = { measured: "", estimated: "~", at_most: "at most " };

/** A part has one colour everywhere, and shares it with those that a snapshot divides it into. */
const KEYS_BY_COLOUR: readonly (readonly string[])[] = [
  ["live_and_garbage", "live", "garbage", "pinned"],
  ["c"],
  ["live_and_dead_outside", "outside", "dead_outside"],
  ["free"],
  ["minor_heaps"],
  ["stacks", "dropped_stacks"],
  ["c_free"],
  ["mapped_files"],
];

export function colourOfPart(key: string): string {
  const index = KEYS_BY_COLOUR.findIndex((keys) => keys.includes(key));
  return index < 0 ? REST_COLOUR : seriesProperty(index);
}

export function formatFigure(bytes: number, figure: PartFigure): string {
  return `${bytes > 0 ? MARKS[figure] : ""}${formatBytes(bytes)}`;
}

/** Those that count beside the heaviest, either way, from the greatest weight down; and the others. */
export function splitByWeight<Part>(parts: readonly Part[], weightOf: (part: Part) => number) {
  const least = SHOWN_SHARE * Math.max(...parts.map((part) => Math.abs(weightOf(part))));
  const counts = (part: Part) => Math.abs(weightOf(part)) > least;
  return {
    shown: parts.filter(counts).sort((left, right) => weightOf(right) - weightOf(left)),
    rest: parts.filter((part) => !counts(part)),
  };
}

/** The areas add up to the resident size. */
export function curvesByPart({ times_us, parts }: MemoryParts): Curves {
  const { shown, rest } = splitByWeight(parts, ({ bytes }) => Math.max(...bytes));
  const areas = shown.map(({ key, name, bytes }) => ({ name, colour: colourOfPart(key), values: bytes }));
  const values = times_us.map((_, index) => rest.reduce((sum, { bytes }) => sum + (bytes[index] ?? 0), 0));
  if (rest.length > 0) areas.push({ name: "smaller parts", colour: "--muted", values });
  return { times: times_us, areas, lines: [] };
}
