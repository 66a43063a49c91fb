/* The flat table of `holdfast heap`. Its rows, the rest and the total always add up. */
import { useAnswer } from "../../api/client";
import type { Heap, HeapRow, SnapshotQuery } from "../../api/types";
import { matchesSearch } from "../../format/names";
import { formatBytes, formatCount, formatShare } from "../../format/units";
import { amend, usePlace } from "../../state/navigation";
import { bytesColumn, countColumn, shareColumn } from "../../table/columns";
import { type Column, Table } from "../../table/Table";
import { ALONE_HINT, OUTSIDE_HINT, REACHES_HINT } from "./DominatorTable";
import { GroupName, SiteName } from "./Path";
import { isOutsideNotable, weightOf } from "./tree";

export const HEAP_GROUPINGS = [
  { id: "root", label: "Root", title: "Held by", hint: "What would be freed if each root alone went away." },
  { id: "owner", label: "Owner", title: "Owner", hint: "The most specific root that reaches each block." },
  { id: "site", label: "Site", title: "Allocated by", hint: "The code that allocated the blocks." },
  { id: "type", label: "Type", title: "Type", hint: "What kind of blocks they are." },
  {
    id: "ref",
    label: "Mutable cell",
    title: "Held in",
    hint: "Each block counts for the nearest mutable cell that keeps it alive.",
  },
] as const;

/** Those that suit a snapshot. */
export function useHeapGroupings(query: SnapshotQuery | undefined) {
  const hasCells = useAnswer("heap", query && { ...query, limit: 1 }).answer?.has_cells;
  return HEAP_GROUPINGS.filter(({ id }) => id !== "ref" || hasCells);
}

export function keyOfRow({ name, kind, detail, node, file, line, root }: HeapRow): string {
  return node === undefined
    ? [name, kind, detail, file, line, root?.name, root?.detail].filter(Boolean).join(" ")
    : String(node);
}

function columnsOf(heap: Heap, isBrief: boolean): Column<HeapRow>[] {
  const name: Column<HeapRow> = {
    id: "name",
    title: HEAP_GROUPINGS.find(({ id }) => id === heap.by)?.title ?? "",
    sortBy: (row) => row.name,
    cell: (row) =>
      heap.by === "site" || heap.by === "ref" ? (
        <SiteName site={row.name} />
      ) : (
        <GroupName name={row.name} kind={row.kind} detail={row.detail} />
      ),
  };
  const origin: Column<HeapRow> = {
    id: "origin",
    title: "Mostly allocated by",
    cell: (row) => <SiteName site={row.allocated_by ?? ""} />,
  };
  const cells: Column<HeapRow>[] = [
    { id: "root", title: "Held by", cell: ({ root }) => root && <GroupName {...root} /> },
    countColumn("cells", "Cells", (row) => row.cells ?? 0),
  ];
  const sharing = [
    bytesColumn<HeapRow>("alone", "Alone", (row) => row.exclusive_bytes ?? 0, ALONE_HINT),
    bytesColumn<HeapRow>("reaches", "Reaches", (row) => row.reachable_bytes ?? 0, REACHES_HINT),
  ];
  return [
    name,
    ...(heap.by === "ref" ? cells : []),
    ...(!isBrief && heap.rows.some((row) => row.allocated_by) ? [origin] : []),
    bytesColumn("bytes", "Bytes", (row) => row.bytes),
    shareColumn("share", (row) => row.bytes, heap.total_bytes, isBrief ? 120 : 170),
    ...(isOutsideNotable(heap.total_bytes, heap.total_outside_bytes)
      ? [bytesColumn<HeapRow>("outside", "Outside", (row) => row.outside_bytes, OUTSIDE_HINT)]
      : []),
    ...(heap.by === "owner" && !isBrief ? sharing : []),
    ...(isBrief ? [] : [countColumn<HeapRow>("blocks", "Blocks", (row) => row.blocks)]),
  ];
}

/** With those that are small in the heap but large outside it. */
export function namedRows(heap: Heap): HeapRow[] {
  const outside = isOutsideNotable(heap.total_bytes, heap.total_outside_bytes) ? heap.outside : [];
  const byKey = new Map([...heap.rows, ...outside].filter(({ rest }) => !rest).map((row) => [keyOfRow(row), row]));
  return [...byKey.values()].sort((left, right) => (outside.length > 0 ? weightOf(right) - weightOf(left) : 0));
}

function footOf(heap: Heap, rows: readonly HeapRow[]) {
  const footRow = (name: string, counted: readonly HeapRow[]) => {
    const left = (total: number, key: "bytes" | "blocks" | "outside_bytes") =>
      counted.reduce((sum, row) => sum - row[key], total);
    const bytes = Math.max(0, left(heap.total_bytes, "bytes"));
    return {
      name,
      bytes: formatBytes(bytes),
      share: formatShare(bytes, heap.total_bytes),
      outside: formatBytes(left(heap.total_outside_bytes, "outside_bytes")),
      blocks: formatCount(left(heap.total_blocks, "blocks")),
    };
  };
  const hasRest = rows.reduce((blocks, row) => blocks + row.blocks, 0) < heap.total_blocks;
  return [...(hasRest ? [footRow("All others", rows)] : []), footRow("Total", [])];
}

interface HeapTableProps {
  heap: Heap;
  /** Only this many rows and the main columns, without sorting or selection. */
  brief?: number;
  onOpen(row: HeapRow): void;
}

export function HeapTable({ heap, brief, onOpen }: HeapTableProps) {
  const { search = "", order, row } = usePlace().settings;
  const rows = namedRows(heap)
    .filter(({ name }) => matchesSearch(name, search))
    .slice(0, brief);
  const controls = {
    order,
    onOrder: (column: string) => amend({ order: column }),
    selected: row,
    onSelect: (chosen: HeapRow) => amend({ row: keyOfRow(chosen) }),
  };
  return (
    <Table
      label="Heap"
      columns={columnsOf(heap, brief !== undefined)}
      rows={rows}
      keyOf={keyOfRow}
      foot={footOf(heap, rows)}
      onOpen={onOpen}
      {...(brief ? {} : controls)}
    />
  );
}
