/* The table of `holdfast diff`. Its rows, the rest and the total always add up. */
import type { Diff, DiffRow } from "../../api/types";
import { originOfSite } from "../../calls/sites";
import { matchesSearch } from "../../format/names";
import { formatBytes } from "../../format/units";
import { amend, usePlace } from "../../state/navigation";
import { Change, ChangeBar } from "../../table/cells";
import { bytesColumn, nameColumn } from "../../table/columns";
import { type Column, Table } from "../../table/Table";

type Amounts = Omit<DiffRow, "name">;

/** Buffers outside the heap count too: a leak may be all in them. */
export const bytesBefore = (row: Amounts) => row.old_bytes + (row.old_outside_bytes ?? 0);
export const bytesAfter = (row: Amounts) => row.new_bytes + (row.new_outside_bytes ?? 0);
export const changeOf = (row: Amounts) => bytesAfter(row) - bytesBefore(row);

/** What is left of the whole without the rows counted. */
function remainder(diff: Diff, counted: readonly DiffRow[]): Amounts {
  const left = (bytesOf: (row: Amounts) => number) =>
    Math.max(
      0,
      counted.reduce((sum, row) => sum - bytesOf(row), bytesOf(diff)),
    );
  return { old_bytes: left(bytesBefore), new_bytes: left(bytesAfter) };
}

function footRow(name: string, amounts: Amounts) {
  return {
    name,
    old: formatBytes(bytesBefore(amounts)),
    new: formatBytes(bytesAfter(amounts)),
    change: <Change change={changeOf(amounts)} />,
  };
}

function Remark({ row }: { row: DiffRow }) {
  if (row.steady)
    return (
      <span class="tag" title="It rises from snapshot to snapshot, as a leak does">
        grows steadily
      </span>
    );
  return row.within_error ? (
    <span class="tag" title="Sampling alone could explain this change">
      within error
    </span>
  ) : null;
}

interface GrowthTableProps {
  diff: Diff;
  title: string;
  /** Only this many rows and the main columns, without sorting. */
  brief?: number;
  onOpen?: ((row: DiffRow) => void) | undefined;
}

export function GrowthTable({ diff, title, brief, onOpen }: GrowthTableProps) {
  const { search = "", order = "size" } = usePlace().settings;
  const rows = diff.rows.filter(({ name }) => matchesSearch(name, search)).slice(0, brief);
  const rest = remainder(diff, rows);
  const largest = Math.max(...rows.map((row) => Math.abs(changeOf(row))));
  const details: Column<DiffRow>[] = [
    {
      id: "size",
      title: "Size of change",
      width: 220,
      numeric: true,
      sortBy: (row) => Math.abs(changeOf(row)),
      cell: (row) => <ChangeBar change={changeOf(row)} largest={largest} />,
    },
    { id: "remark", title: "", width: 120, cell: (row) => <Remark row={row} /> },
  ];
  return (
    <Table<DiffRow>
      label="Growth"
      columns={[
        nameColumn<DiffRow>(title, diff.by === "function" ? originOfSite : undefined),
        bytesColumn("old", "Before", bytesBefore),
        bytesColumn("new", "After", bytesAfter),
        {
          id: "change",
          title: "Change",
          width: 100,
          numeric: true,
          sortBy: changeOf,
          cell: (row) => <Change change={changeOf(row)} />,
        },
        ...(brief ? [] : details),
      ]}
      rows={rows}
      keyOf={({ name, kind }) => `${name} ${kind}`}
      foot={[...(rest.old_bytes + rest.new_bytes > 0 ? [footRow("All others", rest)] : []), footRow("Total", diff)]}
      order={brief ? undefined : order}
      onOrder={brief ? undefined : (column) => amend({ order: column })}
      onOpen={onOpen}
    />
  );
}
