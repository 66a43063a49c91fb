/* The flat table of `holdfast top`. Its rows, the rest and the total always add up. */
import type { Flame, Top, TopRow } from "../api/types";
import { formatPosition } from "../format/names";
import { formatCount, formatShare, share } from "../format/units";
import { useFile } from "../state/file";
import { amountInFlame, amountOf, type Measure, useMeasure } from "../state/measure";
import { go, usePlace } from "../state/navigation";
import { oneOf, type Settings } from "../state/place";
import { amountColumn } from "../table/columns";
import type { Column, FootRow } from "../table/Table";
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
  const isCpu = useMeasure().isCpu;
  if (useFile().info.census?.bands && !isCpu) return null;
  return (
    <Segments label="Group by" options={SITE_GROUPINGS} value={id} onChange={(by) => go({ by, row: undefined })} />
  );
}

export function positionOfSite({ file, line }: { file?: string; line?: number }): string {
  return formatPosition(file, line);
}

/** A function's position; or, in the standard library, the caller that is responsible for most of it. */
export function originOfSite(row: Partial<Pick<TopRow, "callers" | "file" | "line">>): string {
  const [caller, other] = row.callers ?? [];
  if (!caller) return positionOfSite(row);
  return other ? `from ${caller.name} and others` : `from ${caller.name}`;
}

/** The column of a flame's weights, and its cells in the foot. */
export function weightColumn<Row>(measure: Measure, flame: Flame, weightOf: (row: Row) => number): Column<Row> {
  return amountColumn("amount", measure.title, (row) => amountInFlame(flame, weightOf(row)), measure.format);
}

export function weightFootRow(measure: Measure, flame: Flame, name: string, weight: number, whole: number): FootRow {
  return { name, amount: measure.format(amountInFlame(flame, weight)), share: formatShare(weight, whole) };
}

export function siteFoot(measure: Measure, top: Top, rows: readonly TopRow[]): FootRow[] {
  const footRow = (name: string, samples: number) => ({
    name,
    self: measure.format(amountOf(measure, top, "total_") * share(samples, top.total_samples)),
    share: formatShare(samples, top.total_samples),
    samples: formatCount(samples),
  });
  const rest = rows.reduce((left, { samples }) => left - samples, top.total_samples);
  return [...(rest > 0 ? [footRow("All others", rest)] : []), footRow("Total", top.total_samples)];
}

/** For the figure of a row whose key begins with `prefix`. */
export function measureColumn<Row extends object>(
  measure: Measure,
  id: string,
  title: string,
  prefix = "",
): Column<Row> {
  return amountColumn(id, title, (row) => amountOf(measure, row, prefix), measure.format);
}
