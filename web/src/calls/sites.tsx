/* The flat table of `holdfast top`. Its rows, the rest and the total always add up. */
import type { Flame, Top, TopRow } from "../api/types";
import { formatPosition } from "../format/names";
import { formatBytes, formatCount, formatShare } from "../format/units";
import { go, usePlace } from "../state/navigation";
import { oneOf, type Settings } from "../state/place";
import type { FootRow } from "../table/Table";
import { Segments } from "../ui/controls";

export const SITE_GROUPINGS = [
  { id: "function", label: "Function" },
  { id: "line", label: "Line" },
  { id: "module", label: "Module" },
  { id: "file", label: "File" },
] as const;

export function groupingOf(settings: Settings) {
  return oneOf(settings.by, SITE_GROUPINGS);
}

export function GroupingChoice() {
  const { id } = groupingOf(usePlace().settings);
  return (
    <Segments label="Group by" options={SITE_GROUPINGS} value={id} onChange={(by) => go({ by, row: undefined })} />
  );
}

export function positionOfSite({ file, line }: { file?: string; line?: number }): string {
  return formatPosition(file, line);
}

/** A function's position; or, in the standard library, the caller that is responsible for most of it. */
export function originOfSite(row: Pick<TopRow, "callers" | "file" | "line">): string {
  const [caller, other] = row.callers ?? [];
  if (!caller) return positionOfSite(row);
  return other ? `from ${caller.name} and others` : `from ${caller.name}`;
}

export function sampleFootRow(flame: Flame, name: string, samples: number, whole: number): FootRow {
  return { name, bytes: formatBytes(samples * flame.bytes_per_sample), share: formatShare(samples, whole) };
}

export function siteFoot(top: Top, rows: readonly TopRow[]): FootRow[] {
  const footRow = (name: string, samples: number) => ({
    name,
    self: formatBytes(top.total_samples && (top.total_bytes * samples) / top.total_samples),
    share: formatShare(samples, top.total_samples),
    samples: formatCount(samples),
  });
  const rest = rows.reduce((left, { samples }) => left - samples, top.total_samples);
  return [...(rest > 0 ? [footRow("All others", rest)] : []), footRow("Total", top.total_samples)];
}
