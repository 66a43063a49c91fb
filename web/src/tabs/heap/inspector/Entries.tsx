import type { Entry, Inspection } from "../../../api/types";
import { formatBytes, formatCount, formatShare } from "../../../format/units";
import { go, linkHere } from "../../../state/navigation";
import { ShareBar } from "../../../table/cells";
import { bytesColumn } from "../../../table/columns";
import { type Column, type FootRow, Table } from "../../../table/Table";
import { inspecting } from "./link";

export const PAGE = 100;

const KEY_TITLES: Record<Inspection["entries_are"], string> = {
  none: "",
  fields: "Field",
  variables: "Variable",
  elements: "Index",
  bindings: "Key",
  blocks: "Owner",
};

export function BlockLink({ id }: { id: number | null }) {
  return id === null ? null : (
    <a class="code" href={linkHere(inspecting(id))}>
      @{id}
    </a>
  );
}

function Code({ text }: { text: string | null }) {
  return (
    <span class="code clipped" title={text ?? undefined}>
      {text}
    </span>
  );
}

function keyOf({ entries_are }: Inspection, entry: Entry): string | null {
  if (entries_are === "blocks") return entry.owner;
  return entry.key ?? (entries_are === "fields" || entries_are === "elements" ? String(entry.position) : null);
}

function shownValue({ value, what, inferred, leads_back }: Entry): string {
  return `${value ?? what ?? ""}${value === null && inferred ? " (inferred)" : ""}${leads_back ? " (leads back)" : ""}`;
}

function columnsOf(inspection: Inspection): Column<Entry>[] {
  const { entries, entries_are, all_entries, bytes, has_contents } = inspection;
  const hasShares = entries_are !== "blocks";
  const keys = entries.map((entry) => keyOf(inspection, entry)?.length ?? 0);
  const columns: (Column<Entry> | false)[] = [
    { id: "id", title: "Block", width: 96, cell: ({ id }) => <BlockLink id={id} /> },
    keys.some(Boolean) && {
      id: "key",
      title: KEY_TITLES[entries_are],
      width: Math.min(240, Math.max(80, 28 + 8 * Math.max(...keys))),
      cell: (entry) => <Code text={keyOf(inspection, entry)} />,
    },
    { id: "name", title: has_contents ? "Value" : "What", cell: (entry) => <Code text={shownValue(entry)} /> },
    bytesColumn("bytes", "Retains", (entry) => entry.bytes, "What its key and its value keep alive"),
    hasShares &&
      all_entries.alone_bytes < 0.95 * all_entries.bytes &&
      bytesColumn("alone", "Alone", (entry) => entry.alone_bytes, "The part that nothing else holds"),
    hasShares && {
      id: "share",
      title: "Share",
      hint: "What it alone holds, of all that the value retains",
      width: 130,
      numeric: true,
      cell: (entry) => <ShareBar part={entry.alone_bytes} whole={bytes} />,
    },
  ];
  return columns.filter((column) => column !== false);
}

function footOf({ rest, bytes, entries_are, shared_bytes, structure_bytes }: Inspection): FootRow[] {
  const row = (name: string, retained: number, alone: number) => ({
    name,
    bytes: formatBytes(retained),
    alone: formatBytes(alone),
    share: formatShare(alone, bytes),
  });
  return [
    ...(rest.count > 0 ? [row(`${formatCount(rest.count)} others`, rest.bytes, rest.alone_bytes)] : []),
    ...(shared_bytes > 0 ? [row("Shared by its parts", shared_bytes, shared_bytes)] : []),
    ...(structure_bytes > 0 ? [row("Its own blocks", structure_bytes, structure_bytes)] : []),
    ...(entries_are === "blocks" ? [] : [row("Total", bytes, bytes)]),
  ];
}

export function Entries({ inspection }: { inspection: Inspection }) {
  const { entries, offset, all_entries } = inspection;
  const end = offset + entries.length;
  return (
    <>
      <Table
        key={`${inspection.name} ${offset}`}
        label="Entries"
        columns={columnsOf(inspection)}
        rows={entries}
        keyOf={({ position }) => String(position)}
        foot={footOf(inspection)}
        onOpen={({ id }) => id !== null && go(inspecting(id))}
      />
      {all_entries.count > entries.length && (
        <footer>
          <span class="hint">
            {formatCount(offset + 1)} to {formatCount(end)} of {formatCount(all_entries.count)}
          </span>
          <span class="spacer" />
          {offset > 0 && (
            <a class="button" href={linkHere({ offset: Math.max(0, offset - PAGE) || undefined })}>
              Larger
            </a>
          )}
          {end < all_entries.count && (
            <a class="button" href={linkHere({ offset: end })}>
              Smaller
            </a>
          )}
        </footer>
      )}
    </>
  );
}
