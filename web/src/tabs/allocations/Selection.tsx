/* Which allocations the views below count: a moment, the filters, and their part of live memory over time. */
import { SelectionPanel } from "../../calls/SelectionPanel";
import { curvesBySelection, curvesBySite } from "../../memory/curves";
import { MemoryChart, useMemory } from "../../memory/MemoryChart";
import { MemoryChoice } from "../../state/ChosenMemory";
import { useFile } from "../../state/file";
import { TIME_FILTERS } from "../../state/filters";
import { momentOptions } from "../../state/moments";
import { amend, usePlace } from "../../state/navigation";
import { oneOf, unlessFirst } from "../../state/place";
import { changeQuery, useSampleQuery } from "../../state/query";
import { Answered } from "../../ui/Answered";
import { Menu } from "../../ui/controls";

const CHART_HEIGHT = 64;
const DRAG_OPTIONS = TIME_FILTERS.map(({ id, label }) => ({ id, label: `Drag selects: ${label.toLowerCase()}` }));

export function Selection() {
  const { settings } = usePlace();
  const query = useSampleQuery();
  const { axis, asked } = useMemory(query);
  const dragged = oneOf(settings.drag, TIME_FILTERS);
  const moments = [
    { id: "", label: "All that was allocated" },
    ...momentOptions(useFile().info, settings.at, "Live at "),
  ];
  return (
    <SelectionPanel
      before={
        <>
          <MemoryChoice />
          <Menu
            label="What to count"
            options={moments}
            value={settings.at ?? ""}
            onChange={(at) => changeQuery({ at })}
          />
        </>
      }
      after={
        <Menu
          label="What dragging selects"
          options={DRAG_OPTIONS}
          value={dragged.id}
          onChange={(id) => amend({ drag: unlessFirst(oneOf(id, TIME_FILTERS), TIME_FILTERS) })}
        />
      }
    >
      {!asked.problem && (
        <Answered asked={asked}>
          {(memory) => (
            <MemoryChart
              axis={axis}
              memory={memory}
              curves={curvesBySelection(memory)}
              height={CHART_HEIGHT}
              moment={settings.at}
              onMoment={(at) => changeQuery({ at })}
              range={settings[dragged.id]}
              onRange={(range) => changeQuery({ [dragged.id]: range })}
            />
          )}
        </Answered>
      )}
    </SelectionPanel>
  );
}

/** A census has only moments to choose from. */
export function CensusSelection() {
  const { index, info } = useFile();
  const { at = "peak" } = usePlace().settings;
  const { axis, asked } = useMemory({ file: index });
  const choose = (moment: string) => changeQuery({ at: moment });
  return (
    <SelectionPanel
      before={<Menu label="What to count" options={momentOptions(info, at, "Live at ")} value={at} onChange={choose} />}
      after={<span class="muted">Click the chart for the last census before that moment.</span>}
    >
      <Answered asked={asked}>
        {(memory) => (
          <MemoryChart
            axis={axis}
            memory={memory}
            curves={curvesBySite(memory, false)}
            height={CHART_HEIGHT}
            moment={at}
            onMoment={choose}
          />
        )}
      </Answered>
    </SelectionPanel>
  );
}
