/* Arithmetic of values that change over time. */
import { scaleLinear } from "d3-scale";
import type { Span } from "./span";

export interface Series {
  readonly name: string;
  /** A property of theme.css. */
  readonly colour: string;
  /** One for each time; null where it is not known. */
  readonly values: readonly (number | null)[];
  readonly dashed?: boolean;
}

export interface Curves {
  /** Ascending. */
  readonly times: readonly number[];
  /** Stacked, the first at the bottom. */
  readonly areas: readonly Series[];
  readonly lines: readonly Series[];
}

/** The upper edge of each area. */
export function stackedTops(areas: readonly Series[]): number[][] {
  let below: number[] = [];
  return areas.map(({ values }) => {
    below = values.map((value, index) => (value ?? 0) + (below[index] ?? 0));
    return below;
  });
}

/** The last point at or before the time; the first, if there is none. */
export function indexAt(times: readonly number[], time: number): number {
  return Math.max(
    0,
    times.findLastIndex((other) => other <= time),
  );
}

export function highestValue({ times, areas, lines }: Curves, shown: Span): number {
  const first = indexAt(times, shown.from);
  const end = indexAt(times, shown.to) + 2;
  const edges = [stackedTops(areas).at(-1) ?? [], ...lines.map(({ values }) => values)];
  return edges.flatMap((edge) => edge.slice(first, end)).reduce<number>((most, value) => Math.max(most, value ?? 0), 0);
}

/** From values to pixels below the track's top, with a little room above the highest. */
export function valueScale(highest: number, height: number) {
  return scaleLinear([0, Math.max(1, highest) * 1.06], [height, 0]);
}
