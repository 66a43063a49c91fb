import { useAnswer } from "../../api/client";
import type { DiffRow } from "../../api/types";
import { Search } from "../../calls/CallFlame";
import { linkToFunction } from "../../calls/links";
import { SITE_GROUPINGS } from "../../calls/sites";
import { useFile } from "../../state/file";
import { filtersOf } from "../../state/filters";
import { follow, go, usePlace } from "../../state/navigation";
import { oneOf, unlessFirst, without } from "../../state/place";
import { changeQuery } from "../../state/query";
import { Answered } from "../../ui/Answered";
import { Check, Segments } from "../../ui/controls";
import { Empty, Panel } from "../../ui/layout";
import { HEAP_GROUPINGS } from "../heap/HeapTable";
import type { Tab } from "../tab";
import { GrowthFlame } from "./GrowthFlame";
import { GrowthTable } from "./GrowthTable";
import { SideChoice } from "./SideChoice";
import { queryOfSides, type Sides, sidesOf } from "./sides";

const MOST_ROWS = 1000;
const SAMPLED_VIEWS = [
  { id: "table", label: "Table" },
  { id: "flame", label: "Flame graph" },
] as const;
const SNAPSHOT_VIEW = { id: "snapshots", label: "Snapshots" };

function Comparison({ sides }: { sides: Sides }) {
  const { settings } = usePlace();
  const { bySnapshot } = sides;
  const view = bySnapshot ? SNAPSHOT_VIEW : oneOf(settings.view, SAMPLED_VIEWS);
  const views = [...(sides.hasSamples ? SAMPLED_VIEWS : []), ...(sides.hasSnapshots ? [SNAPSHOT_VIEW] : [])];
  const [siteBy, heapBy] = [oneOf(settings.by, SITE_GROUPINGS), oneOf(settings.by, HEAP_GROUPINGS)];
  const query = { ...queryOfSides(sides), ...(bySnapshot ? {} : filtersOf(settings)) };
  const hasSeries = bySnapshot && sides.old.file === sides.new.file && sides.old.info.snapshots.length > 2;
  const sampled = useAnswer(
    "diff",
    bySnapshot ? undefined : { ...query, by: unlessFirst(siteBy, SITE_GROUPINGS), limit: MOST_ROWS },
  );
  const exact = useAnswer(
    "heap/diff",
    bySnapshot
      ? {
          ...query,
          by: unlessFirst(heapBy, HEAP_GROUPINGS),
          series: hasSeries && settings.series ? 1 : undefined,
          limit: MOST_ROWS,
        }
      : undefined,
  );
  const [asked, by, groupings] = bySnapshot ? [exact, heapBy, HEAP_GROUPINGS] : [sampled, siteBy, SITE_GROUPINGS];

  const chooseView = (id: string) =>
    changeQuery({ view: id, ...((id === SNAPSHOT_VIEW.id) === bySnapshot ? {} : without(["from", "to", "by"])) });
  const openFunction = ({ name }: DiffRow) =>
    follow(linkToFunction(name, { file: sides.new.file || undefined, at: query.to }));
  const tools = (
    <>
      {hasSeries && (
        <Check
          label="Look for steady growth"
          checked={Boolean(settings.series)}
          onToggle={() => go({ series: settings.series ? undefined : "on" })}
        />
      )}
      <Segments label="Group by" options={groupings} value={by.id} onChange={(id) => go({ by: id })} />
      <Search label="Find a name" />
    </>
  );
  return (
    <>
      <SideChoice sides={sides} diff={asked.answer} />
      <div>
        <Segments label="View" options={views} value={view.id} onChange={chooseView} />
      </div>
      {view.id === "flame" ? (
        <GrowthFlame query={query} />
      ) : (
        <Panel title="What changed" hint="The largest changes, either way." tools={tools} fills>
          <Answered asked={asked}>
            {(diff) => (
              <GrowthTable diff={diff} title={by.label} onOpen={by.id === "function" ? openFunction : undefined} />
            )}
          </Answered>
        </Panel>
      )}
    </>
  );
}

function Compare() {
  const { session, index = 0 } = useFile();
  const sides = sidesOf(session, index, usePlace().settings);
  if (sides) return <Comparison sides={sides} />;
  return (
    <Empty title="There is nothing to compare">
      It takes allocations or two snapshots, in one file or in two: <code>holdfast view OLD NEW</code>.
    </Empty>
  );
}

export const compare: Tab = {
  id: "compare",
  title: "Compare",
  question: "What grew between two moments, or two runs?",
  View: Compare,
};
