/* The entries that are new or grew, in the containers of the owners that grew. Each opens in the inspector. */
import { Fragment } from "preact";
import type { EntryChange, GrownContainer, HeapDiff } from "../../api/types";
import { formatBytes, formatCount } from "../../format/units";
import { follow, linkHere } from "../../state/navigation";
import { Table } from "../../table/Table";
import { Panel } from "../../ui/layout";
import { linkToInspector } from "../heap/inspector/link";
import type { Side } from "./sides";
import "./compare.css";

type Row = Omit<EntryChange, "change"> & { change: EntryChange["change"] | "largest" };

const CHANGES: Record<Row["change"], readonly [label: string, meaning: string]> = {
  new: ["new", "Its key or its slot was not in use, or the container was empty"],
  grew: ["grew", "It retains more under the same key, or in the same slot"],
  unmatched: ["new or changed", "No old element was equal to it"],
  alike: ["alike", "Entries that cannot be told apart became more or larger; this is the largest of them"],
  larger: ["new or grew", "No old entry was as large"],
  largest: ["its largest", "Nothing is known of how it changed"],
};

function Change({ change, count, old_count }: Row) {
  const [label, meaning] = CHANGES[change];
  const counts = old_count === null ? `× ${formatCount(count)}` : `${formatCount(old_count)} to ${formatCount(count)}`;
  return <span title={meaning}>{count > 1 || (old_count ?? 0) > 1 ? `${label}, ${counts}` : label}</span>;
}

function rowsOf({ entries, new: { largest } }: GrownContainer): Row[] {
  if (entries.length > 0 || !largest) return entries;
  return [{ ...largest, change: "largest", count: 1, old_count: null, old_bytes: null }];
}

function Entries({ container, linkOf }: { container: GrownContainer; linkOf(id: number): string }) {
  return (
    <Table<Row>
      label={`Entries of ${container.name}`}
      columns={[
        {
          id: "entry",
          title: "Entry",
          cell: ({ key, value }) => (
            <span class="code clipped">{[key, value].filter((part) => part !== null).join(" -> ")}</span>
          ),
        },
        { id: "change", title: "Change", width: 200, cell: (row) => <Change {...row} /> },
        {
          id: "old",
          title: "Before",
          width: 92,
          numeric: true,
          cell: ({ old_bytes }) => old_bytes !== null && formatBytes(old_bytes),
        },
        { id: "new", title: "After", width: 92, numeric: true, cell: ({ bytes }) => formatBytes(bytes) },
        { id: "id", title: "Block", width: 110, cell: ({ id }) => <a href={linkOf(id)}>@{id}</a> },
      ]}
      rows={rowsOf(container)}
      keyOf={({ id, key, value }) => `${id} ${key} ${value}`}
      onOpen={({ id }) => follow(linkOf(id))}
    />
  );
}

export function GrownEntries({ diff: { containers, needs_entries_flag }, side }: { diff: HeapDiff; side: Side }) {
  if (needs_entries_flag) {
    return (
      <p>
        <a href={linkHere({ entries: 5 })}>Name the entries that grew</a>, which takes much memory for heaps this large.
      </p>
    );
  }
  if (!containers?.length) return null;
  const linkOf = (id: number) => linkToInspector(id, { file: side.file || undefined, snapshot: side.moment });
  const lacksContents = containers.some(({ matched_by, old }) => matched_by === "nothing" && old && old.count > 0);
  const hint = lacksContents
    ? "OCaml's entries are matched by key or by value only if both sides were recorded with --contents."
    : "Click an entry to inspect it in the new snapshot.";
  return (
    <Panel title="Entries that are new or grew" hint={hint} fills>
      <div class="grown-entries">
        {containers.map((container) => (
          <Fragment key={container.new.id}>
            <p>
              {container.summary} {container.new.id !== null && <a href={linkOf(container.new.id)}>Inspect it</a>}
            </p>
            {rowsOf(container).length > 0 && <Entries container={container} linkOf={linkOf} />}
          </Fragment>
        ))}
      </div>
    </Panel>
  );
}
