/* How a result's cells read, and how wide its columns are. */
import type { QueryResult } from "../../api/types";

export type Cell = QueryResult["rows"][number][number];

const LETTER_PIXELS = 7.3;
const DIGIT_PIXELS = 8.4;
const PADDING_PIXELS = 28;
const MOST_LETTERS = 32;
const MOST_LETTERS_AT_THE_END = 56;

/** Node 0 is the program, which is no value. */
export function isLink(cell: Cell, hasIds: boolean): boolean {
  return hasIds && Number.isSafeInteger(cell) && Number(cell) > 0;
}

/** JSON's reader has rounded a whole number beyond 2^53. */
export function cellText(cell: Cell, hasIds: boolean): string {
  if (cell === null) return "NULL";
  if (typeof cell === "string") return cell;
  if (isLink(cell, hasIds)) return `@${cell}`;
  if (Number.isSafeInteger(cell)) return cell.toLocaleString("en-US");
  return Number.isInteger(cell) ? `≈${cell.toExponential()}` : String(cell);
}

/** Widths are in pixels. */
export function layOut({ columns, rows, id_columns }: Pick<QueryResult, "columns" | "rows" | "id_columns">) {
  return columns.map((title, index) => {
    const cells = rows.map((row) => row[index] ?? null);
    const hasIds = id_columns.includes(index);
    const numeric = cells.some((cell) => cell !== null) && cells.every((cell) => typeof cell !== "string");
    const letters = cells.reduce<number>((most, cell) => Math.max(most, cellText(cell, hasIds).length), title.length);
    const room = index === columns.length - 1 ? MOST_LETTERS_AT_THE_END : MOST_LETTERS;
    const pixels = Math.min(letters, room) * (numeric ? DIGIT_PIXELS : LETTER_PIXELS);
    return { title, hasIds, numeric, width: Math.ceil(pixels) + PADDING_PIXELS };
  });
}
