/* Two short tables on the moment or the range that is chosen in the chart. */
import { useAnswer } from "../../api/client";
import type { Top, TopRow } from "../../api/types";
import { linkToFunction, linkToHolders } from "../../calls/links";
import { originOfSite, siteFoot } from "../../calls/sites";
import { useFile } from "../../state/file";
import { describeRange, splitRange } from "../../state/filters";
import { describeMoment, type Snapshot, snapshotFor } from "../../state/moments";
import { follow, linkToTab, usePlace } from "../../state/navigation";
import { NO_FILTERS } from "../../state/query";
import { bytesColumn, nameColumn, shareColumn } from "../../table/columns";
import { type Column, Table } from "../../table/Table";
import { Answered } from "../../ui/Answered";
import { Panel } from "../../ui/layout";
import { GrowthTable } from "../compare/GrowthTable";
import { HeapTable } from "../heap/HeapTable";

const ROWS = 5;

function largestRows({ rows }: Top): TopRow[] {
  return rows.filter(({ samples }) => samples > 0).slice(0, ROWS);
}

function Sites({ title, at, allocated }: { title: string; at?: string; allocated?: string }) {
  const { index, info } = useFile();
  const top = useAnswer("top", { file: index, at, allocated, limit: ROWS });
  const selection = { ...NO_FILTERS, at, allocated };
  const open = ({ name }: TopRow) => follow(linkToFunction(name, selection));
  const holders: Column<TopRow> = {
    id: "holders",
    title: "",
    width: 116,
    cell: ({ name }) => <a href={linkToHolders(info, name)}>Who holds it?</a>,
  };
  return (
    <Panel
      title={title}
      hint={at && "Includes garbage not yet collected."}
      tools={<a href={linkToTab("allocations", selection)}>Flame graph →</a>}
    >
      <Answered asked={top}>
        {(answer) => (
          <Table<TopRow>
            label={title}
            columns={[
              nameColumn<TopRow>("Allocated by", originOfSite),
              bytesColumn("self", "Bytes", (row) => row.bytes),
              shareColumn("share", (row) => row.samples, answer.total_samples, 120),
              ...(at && info.snapshots.length > 0 ? [holders] : []),
            ]}
            rows={largestRows(answer)}
            keyOf={({ name }) => name}
            foot={siteFoot(answer, largestRows(answer))}
            onOpen={open}
          />
        )}
      </Answered>
    </Panel>
  );
}

function Growth({ range }: { range: string }) {
  const [start, end] = splitRange(range);
  const sides = { from: start || "0", to: end || "end" };
  const diff = useAnswer("diff", { file: useFile().index, ...sides, limit: ROWS });
  return (
    <Panel
      title="What grew in that range"
      tools={<a href={linkToTab("compare", { ...NO_FILTERS, ...sides })}>Compare →</a>}
    >
      <Answered asked={diff}>
        {(answer) => (
          <GrowthTable
            diff={answer}
            title="Allocated by"
            brief={ROWS}
            onOpen={({ name }) => follow(linkToFunction(name, { ...NO_FILTERS, at: sides.to }))}
          />
        )}
      </Answered>
    </Panel>
  );
}

function Holders({ snapshot }: { snapshot: Snapshot }) {
  const { index, info } = useFile();
  const heap = useAnswer("heap", { file: index, at: snapshot.moment, limit: ROWS });
  const link = (picked?: number) => linkToTab("heap", { snapshot: snapshot.moment, picked });
  return (
    <Panel
      title={`Held at ${describeMoment(info, snapshot.moment)}`}
      hint="Exact, and without garbage."
      tools={<a href={link()}>Heap →</a>}
    >
      <Answered asked={heap}>
        {(answer) => <HeapTable heap={answer} brief={ROWS} onOpen={({ node }) => follow(link(node))} />}
      </Answered>
    </Panel>
  );
}

export function MomentTables() {
  const { info } = useFile();
  const { at = "peak", allocated } = usePlace().settings;
  const snapshot = snapshotFor(info, at);
  if (info.allocations && allocated) {
    return (
      <div class="columns">
        <Sites title={`Allocated ${describeRange(allocated)}`} allocated={allocated} />
        <Growth range={allocated} />
      </div>
    );
  }
  return (
    <div class="columns">
      {info.allocations && <Sites title={`Live at ${describeMoment(info, at)}`} at={at} />}
      {snapshot ? <Holders snapshot={snapshot} /> : info.allocations && <Sites title="Allocated in the whole run" />}
    </div>
  );
}
