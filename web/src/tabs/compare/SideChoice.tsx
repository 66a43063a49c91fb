import type { Diff } from "../../api/types";
import { FilterButton, FilterChips, FilterForm } from "../../calls/FilterForm";
import { CpuChart } from "../../cpu/CpuChart";
import { curvesBySite } from "../../memory/curves";
import { MemoryChart, useMemory } from "../../memory/MemoryChart";
import { useIsNative } from "../../state/ChosenMemory";
import { useFile } from "../../state/file";
import { splitRange } from "../../state/filters";
import { useMeasure } from "../../state/measure";
import { describeMoment, durationOf, momentOptions, timeOfMoment } from "../../state/moments";
import { amend, usePlace } from "../../state/navigation";
import { oneOf } from "../../state/place";
import { changeQuery } from "../../state/query";
import { Change } from "../../table/cells";
import { spellSpan, useShownSpan } from "../../time/shown";
import { Answered } from "../../ui/Answered";
import { Menu, Segments, TextField } from "../../ui/controls";
import { growthOf } from "./GrowthTable";
import { type Side, type Sides, WHOLE_RUN } from "./sides";

const CHART_HEIGHT = 64;

function optionsOf({ info, moment }: Side, sides: Sides) {
  if (sides.kind === "snapshots")
    return info.snapshots.map(({ moment: id }) => ({ id, label: describeMoment(info, id) }));
  const hasWholeRuns = sides.old.file !== sides.new.file && sides.old.info.allocations && sides.new.info.allocations;
  const wholeRun = !hasWholeRuns ? [] : [{ id: WHOLE_RUN, label: "all that was allocated" }];
  return [...wholeRun, ...momentOptions(info, moment === WHOLE_RUN ? undefined : moment, "live at ")];
}

function SideMenus({ sides, which }: { sides: Sides; which: "old" | "new" }) {
  const { files } = useFile().session;
  const side = sides[which];
  const [label, fileSetting, momentSetting] =
    which === "old" ? ["Before", "file", "from"] : ["After", "new-file", "to"];
  const fileOptions = files.map(({ name }, index) => ({ id: String(index), label: name }));
  const chooseFile = (id: string) =>
    changeQuery({
      file: sides.old.file || undefined,
      "new-file": sides.new.file,
      snapshot: undefined,
      [fileSetting]: id,
      from: undefined,
      to: undefined,
    });
  // All that was allocated can only be compared with its like.
  const chooseMoment = (id: string) =>
    changeQuery([id, side.moment].includes(WHOLE_RUN) ? { from: id, to: id } : { [momentSetting]: id });
  return (
    <span class="toolbar">
      <span class="muted">{label}</span>
      {files.length > 1 && (
        <Menu label={`${label}: file`} options={fileOptions} value={String(side.file)} onChange={chooseFile} />
      )}
      {sides.kind === "cpu" ? (
        Boolean(side.info.cpu?.duration_us) && (
          <TextField
            label={label}
            example="all, or e.g. 1s..2s"
            value={side.moment === WHOLE_RUN ? "" : side.moment}
            onChange={(range) => changeQuery({ [momentSetting]: range || WHOLE_RUN })}
          />
        )
      ) : (
        <Menu label={label} options={optionsOf(side, sides)} value={side.moment} onChange={chooseMoment} />
      )}
    </span>
  );
}

function RangeChart({ sides }: { sides: Sides }) {
  const { index, info } = useFile();
  const { axis, asked } = useMemory({ file: index, heap: useIsNative() ? "native" : undefined });
  function chooseRange(range: string) {
    const [from, to] = splitRange(range);
    changeQuery({ from, to });
  }
  function moveNearerEnd(moment: string) {
    const distance = (side: Side) =>
      Math.abs((timeOfMoment(info, side.moment) ?? 0) - (timeOfMoment(info, moment) ?? 0));
    changeQuery(distance(sides.old) < distance(sides.new) ? { from: moment } : { to: moment });
  }
  return (
    <Answered asked={asked}>
      {(memory) => (
        <MemoryChart
          axis={axis}
          memory={memory}
          curves={curvesBySite(memory, false)}
          height={CHART_HEIGHT}
          onMoment={moveNearerEnd}
          range={`${sides.old.moment}..${sides.new.moment}`}
          onRange={chooseRange}
        />
      )}
    </Answered>
  );
}

const DRAGGED_SIDES = [
  { id: "to", label: "Drag sets after", side: "new" },
  { id: "from", label: "Drag sets before", side: "old" },
] as const;

function CpuRangeChart({ sides }: { sides: Sides }) {
  const { index, info } = useFile();
  const { id, side } = oneOf(usePlace().settings.drag, DRAGGED_SIDES);
  const axis = useShownSpan(durationOf(info));
  return (
    <CpuChart
      axis={axis}
      query={{ file: index }}
      range={sides[side].moment}
      onRange={(range) => changeQuery({ [id]: spellSpan(range) })}
    />
  );
}

function DragHint({ sides }: { sides: Sides }) {
  const { id } = oneOf(usePlace().settings.drag, DRAGGED_SIDES);
  if (sides.kind !== "cpu") return <span class="muted">Drag across the chart to choose both.</span>;
  return (
    <Segments label="What dragging sets" options={DRAGGED_SIDES} value={id} onChange={(drag) => amend({ drag })} />
  );
}

function Outcome({ diff }: { diff: Diff }) {
  const measure = useMeasure();
  const { before, after } = growthOf(measure, diff);
  return (
    <>
      <b>
        <Change change={after - before} format={measure.format} />
      </b>{" "}
      <span class="muted">
        from {measure.format(before)} to {measure.format(after)}
      </span>
    </>
  );
}

export function SideChoice({ sides, diff }: { sides: Sides; diff: Diff | undefined }) {
  const { filters } = usePlace().settings;
  const hasFilters = useMeasure().filters.length > 0;
  const hasChart = sides.kind !== "snapshots" && sides.old.file === sides.new.file;
  return (
    <section class="panel" aria-label="Sides">
      <header>
        <SideMenus sides={sides} which="old" />
        <SideMenus sides={sides} which="new" />
        <output aria-label="Selected">{diff && <Outcome diff={diff} />}</output>
        <FilterChips />
        <span class="spacer" />
        {hasChart && <DragHint sides={sides} />}
        {hasFilters && <FilterButton />}
      </header>
      {hasChart && (sides.kind === "cpu" ? <CpuRangeChart sides={sides} /> : <RangeChart sides={sides} />)}
      {hasFilters && filters && <FilterForm />}
    </section>
  );
}
