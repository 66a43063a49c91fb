/* The table of `holdfast diff`. Its rows, the rest and the total always add up. */
import type { Diff, DiffRow } from "../../api/types";
import { originOfSite } from "../../calls/sites";
import { matchesSearch } from "../../format/names";
import { amountOf, type Measure, useMeasure } from "../../state/measure";
import { amend, usePlace } from "../../state/navigation";
import { Change, ChangeBar } from "../../table/cells";
import { amountColumn, nameColumn } from "../../table/columns";
import { type Column, Table } from "../../table/Table";

interface Growth {
  readonly before: number;
  readonly after: number;
}

/** Buffers outside the heap count too: a leak may be all in them. */
export function growthOf(measure: Measure, row: Omit<DiffRow, "name">): Growth {
  return {
    before: amountOf(measure, row, "old_") + (row.old_outside_bytes ?? 0),
    after: amountOf(measure, row, "new_") + (row.new_outside_bytes ?? 0),
  };
}

const changeOf = ({ before, after }: Growth) => after - before;

/** What is left of the whole without the rows counted. */
function remainder(whole: Growth, counted: readonly Growth[]): Growth {
  const left = (side: keyof Growth) => counted.reduce((amount, row) => Math.max(0, amount - row[side]), whole[side]);
  return { before: left("before"), after: left("after") };
}

function footRow({ format }: Measure, name: string, growth: Growth) {
  return {
    name,
    old: format(growth.before),
    new: format(growth.after),
    change: <Change change={changeOf(growth)} format={format} />,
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
  const measure = useMeasure();
  const { format } = measure;
  const whole = growthOf(measure, diff);
  const rows = diff.rows
    .filter(({ name }) => matchesSearch(name, search))
    .slice(0, brief)
    .map((row) => ({ ...row, ...growthOf(measure, row) }));
  const hasRest = diff.rest.count > 0 || rows.length < diff.rows.length;
  const largest = Math.max(...rows.map((row) => Math.abs(changeOf(row))));
  const details: Column<DiffRow & Growth>[] = [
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
    <Table<DiffRow & Growth>
      label="Growth"
      columns={[
        nameColumn<DiffRow & Growth>(title, diff.by === "function" ? originOfSite : undefined),
        amountColumn("old", "Before", (row) => row.before, format),
        amountColumn("new", "After", (row) => row.after, format),
        {
          id: "change",
          title: "Change",
          width: 100,
          numeric: true,
          sortBy: changeOf,
          cell: (row) => <Change change={changeOf(row)} format={format} />,
        },
        ...(brief ? [] : details),
      ]}
      rows={rows}
      keyOf={({ name, kind }) => `${name} ${kind}`}
      foot={[
        ...(hasRest ? [footRow(measure, "All others", remainder(whole, rows))] : []),
        footRow(measure, "Total", whole),
      ]}
      order={brief ? undefined : order}
      onOrder={brief ? undefined : (column) => amend({ order: column })}
      onOpen={onOpen}
    />
  );
}
