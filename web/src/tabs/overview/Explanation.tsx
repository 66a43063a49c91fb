/* The first screen of `holdfast explain`: what the process was, a snapshot's owners, who allocated them, and each process. */
import { useAnswer } from "../../api/client";
import type { Explanation, HeapRow, ProcessPeak } from "../../api/types";
import { formatBytes, formatDuration, formatShare } from "../../format/units";
import { PartsTable } from "../../memory/PartTables";
import { useFile } from "../../state/file";
import type { Snapshot } from "../../state/moments";
import { follow, linkToTab } from "../../state/navigation";
import { bytesColumn, shareColumn } from "../../table/columns";
import { type Column, Table } from "../../table/Table";
import { GroupName } from "../heap/Path";
import { isOutsideNotable, weightOf } from "../heap/tree";
import { Sentence, type Step } from "./Sentence";

const ROWS = 5;
const LEAST_SHARE = 0.001;

/** What it says of the process changes as a recording grows, but its owners do not. */
export function useExplanation(snapshot: Snapshot | undefined, ownersOnly = false) {
  const file = useFile().index;
  return useAnswer("explain", snapshot && { file, at: snapshot.moment }, ownersOnly);
}

export function linkToOwner(snapshot: Snapshot, row?: HeapRow): string {
  return linkToTab("heap", { process: undefined, snapshot: snapshot.moment, owner: row?.selector ?? undefined });
}

interface OwnersProps {
  explanation: Explanation;
  snapshot: Snapshot;
  label: string;
  /** With what each holds alone, and what it is. */
  wide?: boolean;
}

/** Where buffers outside the heap matter, they count as their owner's. */
export function Owners({ explanation, snapshot, label, wide }: OwnersProps) {
  const { owners, outside = [], total_bytes = 0, total_outside_bytes = 0 } = explanation;
  const withOutside = isOutsideNotable(total_bytes, total_outside_bytes);
  const total = total_bytes + (withOutside ? total_outside_bytes : 0);
  const bytesOf = (row: HeapRow) => (withOutside ? weightOf(row) : row.bytes);
  const aloneOf = (row: HeapRow) => (row.exclusive_bytes ?? 0) + (withOutside ? (row.exclusive_outside_bytes ?? 0) : 0);
  const named = [...owners, ...(withOutside ? outside : [])].filter(({ rest }) => !rest);
  const rows = [...new Map(named.map((row) => [row.selector, row])).values()]
    .sort((left, right) => bytesOf(right) - bytesOf(left))
    .filter((row) => bytesOf(row) >= total * LEAST_SHARE)
    .slice(0, ROWS);
  const rest = rows.reduce((left, row) => left - bytesOf(row), total);
  const footRow = (name: string, bytes: number) => ({
    name,
    bytes: formatBytes(bytes),
    share: formatShare(bytes, total),
  });
  const details: Column<HeapRow>[] = [
    bytesColumn("alone", "Alone", aloneOf, "What would be freed if this owner alone went away"),
    { id: "what", title: "What", cell: ({ what }) => <span title={what ?? ""}>{what}</span> },
  ];
  return (
    <Table<HeapRow>
      label={label}
      columns={[
        {
          id: "name",
          title: "Owner",
          cell: ({ name, kind, location }) => <GroupName name={name} kind={kind} detail={location ?? undefined} />,
        },
        bytesColumn("bytes", "Bytes", bytesOf),
        shareColumn("share", bytesOf, total, 120),
        ...(wide ? details : []),
      ]}
      rows={rows}
      keyOf={({ selector, name }) => selector ?? name}
      foot={[...(rest > 0 ? [footRow("All others", rest)] : []), footRow("Total", total)]}
      onOpen={(row) => follow(linkToOwner(snapshot, row))}
    />
  );
}

const PROCESS_COLUMNS: Column<ProcessPeak>[] = [
  { id: "name", title: "Process", cell: ({ command_line }) => <span class="code">{command_line}</span> },
  { id: "pid", title: "Pid", width: 92, numeric: true, cell: ({ pid }) => pid },
  {
    id: "bytes",
    title: "Most live",
    hint: "Its largest snapshot. ~ is from samples, with uncollected garbage",
    width: 100,
    numeric: true,
    cell: ({ bytes, exact }) => (bytes === null ? "unknown" : `${exact ? "" : "~"}${formatBytes(bytes)}`),
  },
  {
    id: "time",
    title: "At",
    width: 92,
    numeric: true,
    cell: ({ time_us }) => (time_us === null ? "" : formatDuration(time_us)),
  },
];

function Processes({ processes, process_count }: Explanation) {
  const unlisted = process_count - processes.length;
  return (
    <div class="processes">
      <Table
        label="Processes"
        columns={PROCESS_COLUMNS}
        rows={processes}
        keyOf={(process) => String(processes.indexOf(process))}
        foot={unlisted > 0 ? [{ name: `${unlisted} smaller ones` }] : []}
      />
    </div>
  );
}

export function FirstScreen({ explanation, snapshot }: Pick<OwnersProps, "explanation" | "snapshot">) {
  const { summary, opening_sentences, owners_matter, resident_peak } = explanation;
  const remarks = summary.slice(opening_sentences);
  const step: Step = ["See the owners", linkToOwner(snapshot)];
  return (
    <>
      {summary.slice(0, opening_sentences).map((text, index) => (
        <Sentence key={index} text={text} step={owners_matter && index === 0 ? step : undefined} />
      ))}
      {!owners_matter && resident_peak ? (
        <PartsTable {...resident_peak} />
      ) : (
        <Owners explanation={explanation} snapshot={snapshot} label="Owners" wide />
      )}
      {remarks.map((text) => (
        <Sentence key={text} text={text} />
      ))}
      {explanation.process_count > 1 && <Processes {...explanation} />}
    </>
  );
}
