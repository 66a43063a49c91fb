import { useAnswer } from "../../api/client";
import type { Heap, SnapshotQuery } from "../../api/types";
import { formatBytes, formatChange, formatShare, share } from "../../format/units";
import { PartsTable } from "../../memory/PartTables";
import { shareColumn } from "../../table/columns";
import { Table } from "../../table/Table";
import { seriesProperty } from "../../theme/colours";
import { Answered } from "../../ui/Answered";
import { Empty, Panel, Swatch } from "../../ui/layout";

function Account({ resident_bytes, rows }: Heap["account"]) {
  if (resident_bytes === 0) return <Empty title="This snapshot does not record the size of the process" />;
  const parts = rows.map((row, index) => ({
    ...row,
    colour: row.key === "other" ? "--series-rest" : seriesProperty(index),
  }));
  return (
    <>
      <div class="account-bar">
        {parts.map(({ key, name, bytes, colour }) => (
          <span
            key={key}
            title={`${name}: ${formatBytes(Math.abs(bytes))}`}
            style={{ flexGrow: share(Math.max(0, bytes), resident_bytes), background: `var(${colour})` }}
          />
        ))}
      </div>
      <Table<(typeof parts)[number]>
        label="Process memory"
        columns={[
          { id: "name", title: "Part", cell: ({ name, colour }) => [<Swatch key="" colour={colour} />, name] },
          {
            id: "bytes",
            title: "Bytes",
            width: 100,
            numeric: true,
            cell: ({ bytes }) => (bytes < 0 ? formatChange(bytes) : formatBytes(bytes)),
          },
          shareColumn("share", (row) => row.bytes, resident_bytes, 260),
        ]}
        rows={parts}
        keyOf={({ key }) => key}
        foot={[{ name: "Resident (RSS)", bytes: formatBytes(resident_bytes), share: formatShare(1, 1) }]}
      />
      {rows.some(({ bytes }) => bytes < 0) && (
        <p class="notice">
          A negative part is memory that is reserved but not resident: never touched, or swapped out.
        </p>
      )}
    </>
  );
}

export function AccountView({ query }: { query: SnapshotQuery }) {
  const asked = useAnswer("heap", { ...query, limit: 1 });
  const parts = useAnswer("explain", query).answer?.at_snapshot;
  return (
    <>
      {parts && (
        <Panel
          title="What is resident"
          hint="Why the system reports more than is live: the parts of the resident size."
        >
          <PartsTable {...parts} />
        </Panel>
      )}
      <Panel title="The runtime's account" hint="What the runtime had reserved at this snapshot, resident or not.">
        <Answered asked={asked}>{({ account }) => <Account {...account} />}</Answered>
      </Panel>
    </>
  );
}
