/* What `holdfast waste` says, by owner. Each row opens an example in the inspector. */
import { useAnswer } from "../../api/client";
import type { DuplicatedString, SnapshotQuery, Waste, Wasted, WasteFinding, WeakSlots } from "../../api/types";
import { formatBytes, formatCount, formatShare } from "../../format/units";
import { follow } from "../../state/navigation";
import { bytesColumn, countColumn } from "../../table/columns";
import { type Column, Table } from "../../table/Table";
import { Answered } from "../../ui/Answered";
import { CodeName, Empty, Panel } from "../../ui/layout";
import { linkToInspector } from "../heap/inspector/link";
import "./waste.css";

const MOST_ROWS = 10;

function idColumn<Row extends { id: number | null }>(title: string): Column<Row> {
  return { id: "id", title, width: 110, cell: ({ id }) => id !== null && <a href={linkToInspector(id)}>@{id}</a> };
}

function open({ id }: { id: number | null }): void {
  if (id !== null) follow(linkToInspector(id));
}

function Site({ site }: Pick<WasteFinding, "site">) {
  if (!site) return <span class="muted">not sampled</span>;
  const [name = "", position] = site.name.split(/ {2}(?=\S+$)/);
  return (
    <>
      <CodeName name={name} position={position} />
      <span class="tag">
        {formatCount(site.samples)} of {formatCount(site.all_samples)} {site.all_samples === 1 ? "sample" : "samples"}
      </span>
    </>
  );
}

interface FindingsProps<Figures> {
  kind: { title: string; findings: (Figures & WasteFinding)[]; rest: Figures };
  figures: Column<Figures>[];
}

function Findings<Figures extends Wasted>({ kind: { title, findings, rest }, figures }: FindingsProps<Figures>) {
  const others = Object.fromEntries(figures.map((column) => [column.id, column.cell(rest)]));
  return (
    <Table<Figures & WasteFinding>
      label={title}
      columns={[
        { id: "name", title: "Owner", cell: ({ owner }) => <CodeName name={owner.name} position={owner.detail} /> },
        ...figures,
        idColumn("Example"),
        { id: "site", title: "Allocated by", cell: ({ site }) => <Site site={site} /> },
      ]}
      rows={findings}
      keyOf={({ id }) => String(id)}
      foot={rest.count > 0 ? [{ name: "All others", ...others }] : []}
      onOpen={open}
    />
  );
}

function Strings({ strings }: Pick<Waste, "strings">) {
  return (
    <Table<DuplicatedString>
      label="Most duplicated strings"
      columns={[
        {
          id: "value",
          title: "Most duplicated",
          cell: ({ value }) =>
            value === null ? (
              <span class="muted">record with --contents to see it</span>
            ) : (
              <span class="code clipped">{value}</span>
            ),
        },
        bytesColumn("bytes", "Wasted", ({ bytes }) => bytes),
        countColumn("count", "Copies", ({ count }) => count),
        idColumn("Of"),
      ]}
      rows={strings}
      keyOf={({ id }) => String(id)}
      onOpen={open}
    />
  );
}

const WASTED: Column<Wasted>[] = [
  bytesColumn("bytes", "Wasted", ({ bytes }) => bytes),
  countColumn("count", "Count", ({ count }) => count),
];

const OCCUPIED: Column<WeakSlots>[] = [
  bytesColumn("bytes", "Empty", ({ bytes }) => bytes, "What the empty slots take"),
  countColumn("slots", "Slots", ({ slots }) => slots),
  countColumn("used", "In use", ({ used_slots }) => used_slots),
];

const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

function Kinds({ total_bytes, wasted_bytes, kinds, strings, weak_tables }: Waste) {
  if (kinds.length === 0 && !weak_tables?.length)
    return <Empty title="No waste was found">Only OCaml heaps are examined.</Empty>;
  return (
    <>
      <p>
        <output aria-label="Wasted">
          The program could do without <b>{formatBytes(wasted_bytes)}</b>, {formatShare(wasted_bytes, total_bytes)} of
          its heap.
        </output>
      </p>
      {[...kinds]
        .sort((left, right) => right.bytes - left.bytes)
        .map((kind) => (
          <Panel
            key={kind.kind}
            title={`${formatBytes(kind.bytes)} in ${kind.title}`}
            hint={`${capitalised(kind.advice)}.`}
          >
            <Findings kind={kind} figures={WASTED} />
            {kind.kind === "duplicate-string" && strings.length > 0 && <Strings strings={strings} />}
          </Panel>
        ))}
      {weak_tables?.map((kind) => (
        <Panel
          key={kind.kind}
          title={`${capitalised(kind.title)}: ${formatShare(kind.used_slots, kind.slots)} of the slots in use`}
          hint={`The empty ones are not counted as waste. To free them, ${kind.advice}.`}
        >
          <Findings kind={kind} figures={OCCUPIED} />
        </Panel>
      ))}
    </>
  );
}

export function WasteView({ query }: { query: SnapshotQuery }) {
  const asked = useAnswer("waste", { ...query, limit: MOST_ROWS });
  return (
    <div class="waste">
      <Answered asked={asked}>{(waste) => <Kinds {...waste} />}</Answered>
    </div>
  );
}
