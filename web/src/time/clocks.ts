/* Several files on one axis. The axis counts microseconds, and a file nanoseconds from its own start. */
import { positionOf, type Span } from "./span";

/** Where each file's start lies on the axis. Those with a wall clock go by it, and the others start at 0. */
export function offsetsOf(starts: readonly (number | undefined)[]): number[] {
  const earliest = Math.min(...starts.filter((start) => start !== undefined));
  return starts.map((start) => (start === undefined ? 0 : start - earliest));
}

export function axisTime(nanoseconds: number, offset: number): number {
  return offset + nanoseconds / 1000;
}

/** A span of the axis in a file's own microseconds, none of which are negative. */
export function withinFile({ from, to }: Span, offset: number): Span {
  return { from: Math.max(0, from - offset), to: Math.max(0, to - offset) };
}

export type Scale = (nanoseconds: number) => number;

export function scaleOf(shown: Span, width: number, offset: number): Scale {
  return (nanoseconds) => positionOf(axisTime(nanoseconds, offset), shown, width);
}
