/* A table of any length: only the rows in sight are in the document. Order and selection belong to the caller, which
 * keeps them in the URL. */
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { formatShares } from "../format/units";
import { handleKey, type KeyActions } from "../ui/keys";
import { isRefreshing } from "../ui/refreshing";
import { orderAfterClick, parseOrder, ROW_HEIGHT, rowsInSight, type Sortable, scrollToShow, sortRows } from "./rows";
import "./table.css";

const NARROWEST_COLUMN = 150;

export interface Column<Row> extends Sortable<Row> {
  readonly title: string;
  readonly hint?: string;
  /** In pixels. Columns without one share what is left. */
  readonly width?: number;
  readonly numeric?: boolean;
  /** For a column of shares, which the table rounds so that they add up with that of "All others". */
  readonly shares?: { readonly partOf: (row: Row) => number; readonly whole: number };
  cell(row: Row, share?: string): ComponentChildren;
}

/** A row that stays at the foot, such as the rest or the total: its cells by column id. */
export type FootRow = Readonly<Record<string, ComponentChildren>>;

interface TableProps<Row> {
  label: string;
  columns: readonly Column<Row>[];
  rows: readonly Row[];
  keyOf(row: Row): string;
  foot?: readonly FootRow[];
  order?: string;
  onOrder?(order: string): void;
  selected?: string | undefined;
  onSelect?(row: Row): void;
  /** Enter or a double click; a single click where rows cannot be selected. */
  onOpen?(row: Row): void;
  keys?: KeyActions;
}

function Heading<Row>({
  column,
  order,
  onOrder,
}: { column: Column<Row> } & Pick<TableProps<Row>, "order" | "onOrder">) {
  const current = parseOrder(order ?? "");
  const descending = Boolean(column.numeric) !== current.reversed;
  const direction = descending ? "descending" : "ascending";
  return (
    <th
      scope="col"
      class={column.numeric ? "numeric" : undefined}
      title={column.hint}
      aria-sort={current.column === column.id ? direction : undefined}
      style={{ width: column.width ? `${column.width}px` : "auto" }}
    >
      {column.sortBy && onOrder ? (
        <button type="button" class="plain" onClick={() => onOrder(orderAfterClick(order, column.id))}>
          {column.title}
        </button>
      ) : (
        column.title
      )}
    </th>
  );
}

function Cells<Row>(props: { columns: readonly Column<Row>[]; content(column: Column<Row>): ComponentChildren }) {
  return props.columns.map((column) => (
    <td key={column.id} class={column.numeric ? "numeric" : undefined}>
      <div>{props.content(column)}</div>
    </td>
  ));
}

function Gap({ rows }: { rows: number }) {
  return rows > 0 ? <tr class="gap" style={{ height: `${rows * ROW_HEIGHT}px` }} /> : null;
}

/** One for each row, and then the rest's. None if the rows overlap, as those of a tree do. */
function roundShares<Row>(rows: readonly Row[], { shares }: Column<Row>): string[] {
  const parts = shares ? rows.map(shares.partOf) : [];
  const rest = parts.reduce((left, part) => left - part, shares?.whole ?? -1);
  return rest >= 0 ? formatShares([...parts, rest]) : [];
}

export function Table<Row>(props: TableProps<Row>) {
  const { columns, keyOf, foot = [], order, selected, onSelect, onOpen } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const [scrolled, setScrolled] = useState(0);
  const rows = useMemo(() => sortRows(props.rows, columns, order), [props.rows, columns, order]);
  const shares = useMemo(() => new Map(columns.map((column) => [column, roundShares(rows, column)])), [rows, columns]);
  const footCell = (row: FootRow, column: Column<Row>) =>
    (foot.length === 2 && row.name === "All others" && shares.get(column)?.at(-1)) || row[column.id];
  const position = rows.findIndex((row) => keyOf(row) === selected);
  const { first, end } = rowsInSight(rows.length, scrolled, Math.max(innerHeight, screen.height));

  const revealed = useRef<typeof selected>(undefined);
  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box || position < 0 || (isRefreshing() && revealed.current === selected)) return;
    revealed.current = selected;
    const room = box.clientHeight - (1 + foot.length) * ROW_HEIGHT;
    box.scrollTop = scrollToShow(position * ROW_HEIGHT, (position + 1) * ROW_HEIGHT, box.scrollTop, room);
  }, [position, foot.length]);

  function select(index: number) {
    const row = rows[Math.max(0, Math.min(rows.length - 1, index))];
    if (row) onSelect?.(row);
  }
  const keys: KeyActions = {
    ArrowDown: () => select(position + 1),
    ArrowUp: () => select(position - 1),
    PageDown: () => select(position + 15),
    PageUp: () => select(position - 15),
    Home: () => select(0),
    End: () => select(rows.length),
    Enter: () => rows[position] && onOpen?.(rows[position]),
    ...props.keys,
  };

  return (
    <div class="table" ref={scroller} onScroll={(event) => setScrolled(event.currentTarget.scrollTop)}>
      <table
        aria-label={props.label}
        style={{ minWidth: `${columns.reduce((sum, { width = NARROWEST_COLUMN }) => sum + width, 0)}px` }}
        aria-rowcount={rows.length}
        role={onSelect ? "grid" : undefined}
        tabIndex={onSelect ? 0 : undefined}
        onKeyDown={(event) => event.target === event.currentTarget && handleKey(event, keys)}
      >
        <thead>
          <tr>
            {columns.map((column) => (
              <Heading key={column.id} column={column} order={order} onOrder={props.onOrder} />
            ))}
          </tr>
        </thead>
        <tbody>
          <Gap rows={first} />
          {rows.slice(first, end).map((row, index) => (
            <tr
              key={keyOf(row)}
              aria-selected={onSelect ? first + index === position : undefined}
              onClick={(event) => !(event.target as Element).closest("a, button") && (onSelect ?? onOpen)?.(row)}
              onDblClick={() => onSelect && onOpen?.(row)}
              class={onSelect || onOpen ? "clickable" : undefined}
              tabIndex={onOpen && !onSelect ? 0 : undefined}
              onKeyDown={(event) =>
                event.target === event.currentTarget && handleKey(event, { Enter: () => onOpen?.(row) })
              }
            >
              <Cells columns={columns} content={(column) => column.cell(row, shares.get(column)?.[first + index])} />
            </tr>
          ))}
          <Gap rows={rows.length - end} />
        </tbody>
        <tfoot>
          {foot.map((row, index) => (
            <tr key={index}>
              <Cells columns={columns} content={(column) => footCell(row, column)} />
            </tr>
          ))}
        </tfoot>
      </table>
    </div>
  );
}
