import { useAnswer } from "../../api/client";
import type { Diff, DiffQuery, DiffRow } from "../../api/types";
import { Search } from "../../calls/CallFlame";
import { linkToFunction } from "../../calls/links";
import { SITE_GROUPINGS } from "../../calls/sites";
import { PartChanges } from "../../memory/PartTables";
import { ChosenMemory, MemoryChoice } from "../../state/ChosenMemory";
import { useFile } from "../../state/file";
import { filtersOf } from "../../state/filters";
import {
  BYTES,
  cpuMeasure,
  headingOfBands,
  type Measure,
  MeasureContext,
  memoryMeasure,
  useMeasure,
} from "../../state/measure";
import { follow, go, usePlace } from "../../state/navigation";
import { oneOf, unlessFirst, without } from "../../state/place";
import { changeQuery, useFilterSettings } from "../../state/query";
import { Answered } from "../../ui/Answered";
import { Check, Segments } from "../../ui/controls";
import { Empty, Panel } from "../../ui/layout";
import { HEAP_GROUPINGS, useHeapGroupings } from "../heap/HeapTable";
import { hasMoreThanTimeline, type Tab } from "../tab";
import { GrownEntries } from "./GrownEntries";
import { GrowthFlame } from "./GrowthFlame";
import { GrowthTable, growthOf } from "./GrowthTable";
import { SideChoice } from "./SideChoice";
import { queryOfSides, type Sides, sidesOf } from "./sides";

const MOST_ROWS = 1000;
const VIEWS = [
  { id: "table", label: "Table" },
  { id: "flame", label: "Flame graph" },
] as const;
const KIND_LABELS = { allocations: "Live memory", snapshots: "Snapshots", cpu: "CPU" };

/** The sides give CPU time its ranges, and snapshots are compared whole. */
function measureOf({ kind, old, new: newer }: Sides): Measure {
  if (kind !== "cpu") return kind === "snapshots" ? { ...BYTES, filters: [] } : memoryMeasure(old.info, newer.info);
  const measure = cpuMeasure(old.info, newer.info);
  return {
    ...measure,
    filters: measure.filters.filter((name) => name !== "during" && (name !== "thread" || old.file === newer.file)),
  };
}

function useDiff(sides: Sides, query: DiffQuery) {
  const { by, series, entries } = usePlace().settings;
  const [siteBy, heapBy] = [oneOf(by, SITE_GROUPINGS), oneOf(by, HEAP_GROUPINGS)];
  const sampledQuery = { ...query, by: unlessFirst(siteBy, SITE_GROUPINGS), limit: MOST_ROWS };
  const exactQuery = { ...query, by: unlessFirst(heapBy, HEAP_GROUPINGS), limit: MOST_ROWS };
  const isExact = sides.kind === "snapshots";
  const heapGroupings = useHeapGroupings(
    isExact ? { file: sides.new.file || undefined, at: sides.new.moment } : undefined,
  );
  const sampled = useAnswer("diff", isExact ? undefined : sampledQuery);
  const exact = useAnswer(
    "heap/diff",
    isExact
      ? {
          ...exactQuery,
          entries: entries ? Number(entries) : undefined,
          series: series && hasSeries(sides) ? 1 : undefined,
        }
      : undefined,
  );
  return isExact
    ? { asked: exact, by: heapBy, groupings: heapGroupings, exact: exact.busy ? undefined : exact.answer }
    : { asked: sampled, by: siteBy, groupings: SITE_GROUPINGS, exact: undefined };
}

function hasSeries({ kind, old, new: newer }: Sides): boolean {
  return kind === "snapshots" && old.file === newer.file && old.info.snapshots.length > 2;
}

function Comparison({ sides }: { sides: Sides }) {
  const { settings } = usePlace();
  const measure = useMeasure();
  const query: DiffQuery = {
    ...queryOfSides(sides),
    cpu: measure.isCpu ? 1 : undefined,
    ...filtersOf(useFilterSettings()),
  };
  const { asked, by, groupings, exact } = useDiff(sides, query);
  const view = sides.kind === "snapshots" ? undefined : oneOf(settings.view, VIEWS);
  const kinds = sides.kinds.map((id) => ({ id, label: KIND_LABELS[id] }));
  function openFunction(row: DiffRow) {
    const { before, after } = growthOf(measure, row);
    const [{ file }, moment] = after < before ? [sides.old, query.from] : [sides.new, query.to];
    const side = { file: file || undefined, snapshot: undefined, [measure.isCpu ? "during" : "at"]: moment };
    follow(linkToFunction(row.name, side, measure));
  }
  const tools = (
    <>
      {hasSeries(sides) && (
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
      <div class="toolbar">
        {kinds.length > 1 && (
          <Segments
            label="What to compare"
            options={kinds}
            value={sides.kind}
            onChange={(id) => changeQuery({ of: id, ...without(["from", "to", "by"]) })}
          />
        )}
        {sides.kind === "allocations" && <MemoryChoice />}
        {view && <Segments label="View" options={VIEWS} value={view.id} onChange={(id) => changeQuery({ view: id })} />}
      </div>
      {view?.id === "flame" ? (
        <GrowthFlame query={query} />
      ) : (
        <Panel title="What changed" hint="The largest changes, either way." tools={tools} fills>
          <Answered<Diff> asked={asked}>
            {(diff) => (
              <GrowthTable
                diff={diff}
                title={sides.kind === "allocations" ? headingOfBands(sides.new.info, by.label) : by.label}
                onOpen={by.id === "function" ? openFunction : undefined}
              />
            )}
          </Answered>
        </Panel>
      )}
      {view?.id !== "flame" && asked.answer?.process && (
        <Panel title="The whole process" hint="How each part of the resident size changed.">
          <PartChanges change={asked.answer.process} />
        </Panel>
      )}
      {exact && <GrownEntries diff={exact} side={sides.new} />}
    </>
  );
}

function Compare() {
  const { session, index = 0 } = useFile();
  const sides = sidesOf(session, index, usePlace().settings);
  if (!sides) {
    return (
      <Empty title="There is nothing to compare">
        It takes two moments of one file, or two files with the same kind of data: <code>holdfast view OLD NEW</code>.
      </Empty>
    );
  }
  const measure = measureOf(sides);
  return (
    <MeasureContext.Provider value={measure}>
      <Comparison key={`${sides.kind} ${measure.key}`} sides={sides} />
    </MeasureContext.Provider>
  );
}

export const compare: Tab = {
  id: "compare",
  title: "Compare",
  question: "What grew between two moments, or two runs?",
  suits: hasMoreThanTimeline,
  View: () => (
    <ChosenMemory>
      <Compare />
    </ChosenMemory>
  ),
};
