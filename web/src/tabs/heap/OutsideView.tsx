/* A snapshot's memory outside the heap: its kinds, and who keeps it alive. */
import { useAnswer } from "../../api/client";
import type { Heap, HeapRow, OutsideKind, SnapshotQuery } from "../../api/types";
import { formatBytes } from "../../format/units";
import { go, usePlace } from "../../state/navigation";
import { bytesColumn, shareColumn } from "../../table/columns";
import { Table } from "../../table/Table";
import { Answered } from "../../ui/Answered";
import { Empty, Panel } from "../../ui/layout";
import { keyOfRow } from "./HeapTable";
import { GroupName, SiteName } from "./Path";
import { byOwner } from "./tree";

const ROWS = 50;

const precisionOf = ({ estimated, error_bytes }: OutsideKind) =>
  estimated ? `an estimate, ± ${formatBytes(error_bytes)}` : "";

export function describeOutside(kind: OutsideKind): string {
  const used = kind.used_bytes === null ? "" : ` held, ${formatBytes(kind.used_bytes)} used`;
  return [`${kind.name}: ${formatBytes(kind.held_bytes)}${used}`, precisionOf(kind)].filter(Boolean).join(", ");
}

function Kinds({ outside_kinds }: Heap) {
  if (outside_kinds.length === 0) return <Empty title="This snapshot has no memory outside the heap" />;
  return (
    <>
      <Table<OutsideKind>
        label="Kinds"
        columns={[
          { id: "name", title: "Kind", cell: ({ name }) => name },
          { id: "precision", title: "Precision", cell: (kind) => precisionOf(kind) || "measured" },
          bytesColumn("held", "Held", (kind) => kind.held_bytes),
          {
            id: "used",
            title: "Used",
            width: 100,
            numeric: true,
            cell: ({ used_bytes }) => (used_bytes === null ? "" : formatBytes(used_bytes)),
          },
        ]}
        rows={outside_kinds}
        keyOf={({ key }) => key}
      />
      {outside_kinds.map(
        ({ key, note }) =>
          note && (
            <p key={key} class="notice">
              {note}
            </p>
          ),
      )}
    </>
  );
}

function Owners({ outside, total_outside_bytes }: Heap) {
  return (
    <Table<HeapRow>
      label="Owners outside the heap"
      columns={[
        {
          id: "name",
          title: "Owner",
          cell: (row) => <GroupName name={row.name} kind={row.kind} detail={row.detail} />,
        },
        { id: "origin", title: "Mostly allocated by", cell: (row) => <SiteName site={row.allocated_by ?? ""} /> },
        bytesColumn("outside", "Outside", (row) => row.outside_bytes),
        shareColumn("share", (row) => row.outside_bytes, total_outside_bytes, 170),
      ]}
      rows={outside}
      keyOf={keyOfRow}
      onOpen={({ selector }) => selector && go({ view: "why", pattern: selector })}
    />
  );
}

export function OutsideView({ query }: { query: SnapshotQuery }) {
  const asked = useAnswer("heap", { ...byOwner(query, usePlace().settings), limit: ROWS });
  return (
    <>
      <Panel title="Outside the heap" hint="Memory that the collector does not count, by kind.">
        <Answered asked={asked}>{(heap) => <Kinds {...heap} />}</Answered>
      </Panel>
      <Panel title="Who keeps it alive" hint="Open a row for the paths to its memory.">
        <Answered asked={asked}>{(heap) => <Owners {...heap} />}</Answered>
      </Panel>
    </>
  );
}
