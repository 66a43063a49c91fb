/* The parts of a process's resident size, at a moment and between two. */
import type { PartFigure, PartGrowth, ProcessChange, ProcessParts } from "../api/types";
import { formatBytes, formatChange, formatShare } from "../format/units";
import { Change } from "../table/cells";
import { shareColumn } from "../table/columns";
import { type Column, Table } from "../table/Table";
import { Swatch } from "../ui/layout";
import { colourOfPart, formatFigure, splitByWeight } from "./parts";

const formatRate = (rate: number | null) => (rate ? `${formatChange(rate)}/s` : "");

function PartName({ part }: { part: { key: string; name: string } }) {
  return (
    <>
      <Swatch colour={colourOfPart(part.key)} />
      {part.name}
    </>
  );
}

export function PartsTable({ resident_bytes, parts }: ProcessParts) {
  const { shown, rest } = splitByWeight(parts, ({ bytes }) => bytes);
  const restBytes = rest.reduce((sum, { bytes }) => sum + bytes, 0);
  const footRow = (name: string, bytes: number) => ({
    name,
    bytes: formatBytes(bytes),
    share: formatShare(bytes, resident_bytes),
  });
  return (
    <Table<ProcessParts["parts"][number]>
      label="Resident parts"
      columns={[
        { id: "name", title: "Part", cell: (part) => <PartName part={part} /> },
        { id: "bytes", title: "Bytes", width: 150, numeric: true, cell: (row) => formatFigure(row.bytes, row.figure) },
        shareColumn("share", ({ bytes }) => bytes, resident_bytes, 260),
      ]}
      rows={shown}
      keyOf={({ key }) => key}
      foot={[...(restBytes > 0 ? [footRow("Smaller parts", restBytes)] : []), footRow("Resident", resident_bytes)]}
    />
  );
}

function growthCells(growth: PartGrowth, figure: PartFigure) {
  return {
    old: formatFigure(growth.old_bytes, figure),
    new: formatFigure(growth.new_bytes, figure),
    change: <Change change={growth.delta_bytes} format={formatBytes} />,
    rate: formatRate(growth.bytes_per_second),
  };
}

function growthColumns<Row extends PartGrowth>(change: ProcessChange, figureOf: (row: Row) => PartFigure) {
  const column = (id: keyof ReturnType<typeof growthCells>, title: string): Column<Row> => ({
    id,
    title,
    width: 140,
    numeric: true,
    cell: (row) => growthCells(row, figureOf(row))[id],
  });
  const rates = change.bytes_per_second === null ? [] : [column("rate", "Rate")];
  return [column("old", "Before"), column("new", "After"), column("change", "Change"), ...rates];
}

function sumOf(rows: readonly PartGrowth[]): PartGrowth {
  const sum = (key: keyof PartGrowth) => rows.reduce((total, row) => total + (row[key] ?? 0), 0);
  return {
    old_bytes: sum("old_bytes"),
    new_bytes: sum("new_bytes"),
    delta_bytes: sum("delta_bytes"),
    bytes_per_second: sum("bytes_per_second"),
  };
}

export function PartChanges({ change }: { change: ProcessChange }) {
  type Part = ProcessChange["parts"][number];
  type Site = ProcessChange["c_sites"][number];
  const { shown, rest } = splitByWeight(change.parts, ({ delta_bytes }) => delta_bytes);
  const nameOfSite = ({ allocator, caller }: Site) => (caller ? `${allocator} < ${caller}` : allocator);
  return (
    <>
      <Table<Part>
        label="Parts over time"
        columns={[
          { id: "name", title: "Part", cell: (part) => <PartName part={part} /> },
          ...growthColumns<Part>(change, ({ figure }) => figure),
        ]}
        rows={shown}
        keyOf={({ key }) => key}
        foot={[
          ...(rest.length > 0 ? [{ name: "Parts that changed less", ...growthCells(sumOf(rest), "measured") }] : []),
          { name: "Resident", ...growthCells(change, "measured") },
        ]}
      />
      {change.c_sites.length > 0 && (
        <Table<Site>
          label="C functions"
          columns={[
            { id: "name", title: "Allocated by C", cell: (site) => <span class="code">{nameOfSite(site)}</span> },
            ...growthColumns<Site>(change, () => "estimated"),
          ]}
          rows={change.c_sites}
          keyOf={nameOfSite}
        />
      )}
    </>
  );
}
