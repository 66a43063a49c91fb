/* The order of a table's rows, and which of them are in sight. */

export const ROW_HEIGHT = 28;
const SPARE_ROWS = 10;

export interface Sortable<Row> {
  readonly id: string;
  /** Without it, the column does not sort. */
  readonly sortBy?: (row: Row) => number | string;
}

/** An order is a column's id, for large numbers or early letters first, or "-" and the id for the reverse. */
export function parseOrder(order: string): { column: string; reversed: boolean } {
  return { column: order.replace(/^-/, ""), reversed: order.startsWith("-") };
}

export function orderAfterClick(order: string | undefined, column: string): string {
  return order === column ? `-${column}` : column;
}

function compare(left: number | string, right: number | string): number {
  if (typeof left === "number" && typeof right === "number") return right - left;
  return String(left).localeCompare(String(right), "en", { numeric: true });
}

export function sortRows<Row>(rows: readonly Row[], columns: readonly Sortable<Row>[], order = ""): readonly Row[] {
  const { column, reversed } = parseOrder(order);
  const sortBy = columns.find(({ id }) => id === column)?.sortBy;
  if (!sortBy) return rows;
  return [...rows].sort((left, right) => compare(sortBy(left), sortBy(right)) * (reversed ? -1 : 1));
}

export function rowsInSight(count: number, scrolled: number, height: number): { first: number; end: number } {
  const span = Math.ceil(height / ROW_HEIGHT) + 2 * SPARE_ROWS;
  const first = Math.max(0, Math.min(Math.floor(scrolled / ROW_HEIGHT) - SPARE_ROWS, count - span));
  return { first, end: Math.min(count, first + span) };
}

/** The scroll position nearest to `scrolled` at which the stretch from `top` to `bottom` is in sight. */
export function scrollToShow(top: number, bottom: number, scrolled: number, height: number): number {
  return Math.min(top, Math.max(scrolled, bottom - height));
}
