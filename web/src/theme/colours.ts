/* Fills for boxes that carry a label. All are pale in the light theme and deep in the dark one, so text stays legible. */
import { isLibraryName, moduleOf } from "../format/names";

const SERIES_COUNT = 8;

/** The property in theme.css that colours the Nth series of a chart. */
export function seriesProperty(index: number): string {
  return `--series-${(index % SERIES_COUNT) + 1}`;
}

function hash(text: string): number {
  let value = 2166136261;
  for (let index = 0; index < text.length; index++) value = Math.imul(value ^ text.charCodeAt(index), 16777619);
  return (value ^ (value >>> 15)) >>> 0;
}

export function neutralFill(dark: boolean): string {
  return dark ? "oklch(0.37 0.012 260)" : "oklch(0.91 0.008 260)";
}

/** A hue for each group, and a shade of it for each name. */
export function groupFill(group: string, name: string, dark: boolean): string {
  const lightness = (dark ? 0.41 : 0.84) + (hash(name) % 5) * 0.012;
  return `oklch(${lightness.toFixed(3)} ${dark ? 0.07 : 0.08} ${hash(group) % 360})`;
}

/** By module. The standard library is grey, so that the user's own code stands out. */
export function functionFill(name: string, dark: boolean): string {
  return isLibraryName(name) ? neutralFill(dark) : groupFill(moduleOf(name), name, dark);
}

/** Red for growth and blue for shrinkage; `strength` runs from -1 to 1. */
export function growthFill(strength: number, dark: boolean): string {
  if (strength === 0) return neutralFill(dark);
  const amount = Math.sqrt(Math.min(1, Math.abs(strength)));
  const lightness = dark ? 0.37 + 0.11 * amount : 0.91 - 0.15 * amount;
  return `oklch(${lightness.toFixed(3)} ${(0.01 + 0.125 * amount).toFixed(3)} ${strength > 0 ? 28 : 250})`;
}
