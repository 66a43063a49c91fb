/* Two short tables on the moment or the range that is chosen in the chart. */
import { useAnswer } from "../../api/client";
import type { SampleQuery, Top, TopRow } from "../../api/types";
import { linkToFunction, linkToHolders } from "../../calls/links";
import { measureColumn, originOfSite, siteFoot } from "../../calls/sites";
import { useFile } from "../../state/file";
import { describeRange, splitRange } from "../../state/filters";
import { BYTES, cpuMeasure, headingOfBands, type Measure } from "../../state/measure";
import { describeMoment, liveMemoryOf, type Snapshot, snapshotFor } from "../../state/moments";
import { follow, linkToTab, usePlace } from "../../state/navigation";
import { NO_FILTERS } from "../../state/query";
import { nameColumn, shareColumn } from "../../table/columns";
import { type Column, Table } from "../../table/Table";
import { Answered } from "../../ui/Answered";
import { Panel } from "../../ui/layout";
import { GrowthTable } from "../compare/GrowthTable";
import { isAboutMemory } from "../tab";
import { linkToOwner, Owners, useExplanation } from "./Explanation";

const ROWS = 5;

function largestRows({ rows }: Top): TopRow[] {
  return rows.filter(({ samples }) => samples > 0).slice(0, ROWS);
}

interface SitesProps {
  title: string;
  selection: Pick<SampleQuery, "at" | "allocated" | "during">;
  measure?: Measure;
}

function Sites({ title, selection, measure = BYTES }: SitesProps) {
  const { index, info } = useFile();
  const top = useAnswer("top", { file: index, cpu: measure.isCpu ? 1 : undefined, ...selection, limit: ROWS });
  const changes = { ...NO_FILTERS, at: undefined, snapshot: undefined, ...selection };
  const holders: Column<TopRow> = {
    id: "holders",
    title: "",
    width: 116,
    cell: ({ name }) => <a href={linkToHolders(info, name, { process: undefined, at: selection.at })}>Who holds it?</a>,
  };
  return (
    <Panel
      title={title}
      hint={selection.at && info.allocations && "Includes garbage not yet collected."}
      tools={<a href={linkToTab(measure.tab, changes)}>Flame graph →</a>}
    >
      <Answered asked={top}>
        {(answer) => (
          <Table<TopRow>
            label={title}
            columns={[
              nameColumn<TopRow>(measure.isCpu ? "Function" : headingOfBands(info), originOfSite),
              measureColumn(measure, "self", measure.title),
              shareColumn("share", (row) => row.samples, answer.total_samples, 120),
              ...(selection.at && info.snapshots.length > 0 ? [holders] : []),
            ]}
            rows={largestRows(answer)}
            keyOf={({ name }) => name}
            foot={siteFoot(measure, answer, largestRows(answer))}
            onOpen={({ name }) => follow(linkToFunction(name, changes, measure))}
          />
        )}
      </Answered>
    </Panel>
  );
}

function Growth({ range }: { range: string }) {
  const [start, end] = splitRange(range);
  const sides = { from: start || "0", to: end || "end" };
  const { index, info } = useFile();
  const diff = useAnswer("diff", { file: index, ...sides, limit: ROWS });
  return (
    <Panel
      title="What grew in that range"
      tools={<a href={linkToTab("compare", { ...NO_FILTERS, ...sides })}>Compare →</a>}
    >
      <Answered asked={diff}>
        {(answer) => (
          <GrowthTable
            diff={answer}
            title={headingOfBands(info)}
            brief={ROWS}
            onOpen={({ name }) => follow(linkToFunction(name, { ...NO_FILTERS, at: sides.to }))}
          />
        )}
      </Answered>
    </Panel>
  );
}

function Holders({ snapshot }: { snapshot: Snapshot }) {
  const title = `Owned at ${describeMoment(useFile().info, snapshot.moment)}`;
  return (
    <Panel title={title} hint="Exact, and without garbage." tools={<a href={linkToOwner(snapshot)}>Heap →</a>}>
      <Answered asked={useExplanation(snapshot, true)}>
        {(answer) => <Owners explanation={answer} snapshot={snapshot} label={title} />}
      </Answered>
    </Panel>
  );
}

export function MomentTables() {
  const { info } = useFile();
  const { at = "peak", allocated } = usePlace().settings;
  const snapshot = snapshotFor(info, at);
  if (info.allocated) return <Sites title="Allocated in the whole run" selection={{}} />;
  if (!isAboutMemory(info)) return null;
  if (liveMemoryOf(info) && allocated) {
    return (
      <div class="columns">
        {info.allocations && <Sites title={`Allocated ${describeRange(allocated)}`} selection={{ allocated }} />}
        <Growth range={allocated} />
      </div>
    );
  }
  return (
    <div class="columns">
      {liveMemoryOf(info) && <Sites title={`Live at ${describeMoment(info, at)}`} selection={{ at }} />}
      {snapshot && snapshot !== snapshotFor(info, "peak") ? (
        <Holders snapshot={snapshot} />
      ) : (
        info.allocations && <Sites title="Allocated in the whole run" selection={{}} />
      )}
    </div>
  );
}

export function CpuTable() {
  const { info } = useFile();
  const { settings } = usePlace();
  const during = liveMemoryOf(info) ? settings.allocated : settings.during;
  const title = `CPU ${during ? describeRange(during) : "in the whole run"}`;
  return <Sites title={title} selection={{ during }} measure={cpuMeasure(info)} />;
}
