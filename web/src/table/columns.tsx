/* Columns that many tables have. */
import { sourceSpelling } from "../format/names";
import { formatBytes, formatCount } from "../format/units";
import { CodeName } from "../ui/layout";
import { ShareBar } from "./cells";
import type { Column } from "./Table";

export function nameColumn<Row extends { name: string }>(
  title: string,
  positionOf?: (row: Row) => string,
): Column<Row> {
  return {
    id: "name",
    title,
    sortBy: ({ name }) => sourceSpelling(name),
    cell: (row) => <CodeName name={row.name} position={positionOf?.(row)} />,
  };
}

export function amountColumn<Row>(
  id: string,
  title: string,
  amountOf: (row: Row) => number,
  format: (amount: number) => string,
): Column<Row> {
  return { id, title, width: 92, numeric: true, sortBy: amountOf, cell: (row) => format(amountOf(row)) };
}

export function bytesColumn<Row>(id: string, title: string, bytesOf: (row: Row) => number, hint?: string): Column<Row> {
  return { ...amountColumn(id, title, bytesOf, formatBytes), hint };
}

/** In a narrower window the names need the room of the bars; table.css has the same figure. */
const WIDTH_FOR_BARS = 1200;

export function shareColumn<Row>(id: string, partOf: (row: Row) => number, whole: number, width = 140): Column<Row> {
  return {
    id,
    title: "Share",
    width: innerWidth < WIDTH_FOR_BARS ? 68 : width,
    numeric: true,
    shares: { partOf, whole },
    cell: (row, text) => <ShareBar part={partOf(row)} whole={whole} text={text} />,
  };
}

export function countColumn<Row>(id: string, title: string, countOf: (row: Row) => number, hint?: string): Column<Row> {
  return { id, title, hint, width: 100, numeric: true, sortBy: countOf, cell: (row) => formatCount(countOf(row)) };
}
