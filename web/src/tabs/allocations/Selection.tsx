/* Which allocations the views below count: a moment, the filters, and their part of live memory over time. */
import { useAnswer } from "../../api/client";
import { FilterChips, FilterForm } from "../../calls/FilterForm";
import { formatBytes, formatCounted } from "../../format/units";
import { curvesBySelection } from "../../memory/curves";
import { MemoryChart, useMemory } from "../../memory/MemoryChart";
import { useFile } from "../../state/file";
import { TIME_FILTERS } from "../../state/filters";
import { momentOptions } from "../../state/moments";
import { amend, usePlace } from "../../state/navigation";
import { oneOf, unlessFirst } from "../../state/place";
import { changeQuery, useAllocationQuery } from "../../state/query";
import { Answered } from "../../ui/Answered";
import { Menu } from "../../ui/controls";
import { usePageKeys } from "../../ui/keys";

const CHART_HEIGHT = 64;
const DRAG_OPTIONS = TIME_FILTERS.map(({ id, label }) => ({ id, label: `Drag selects: ${label.toLowerCase()}` }));

export function Selection() {
  const { settings } = usePlace();
  const query = useAllocationQuery();
  const { axis, asked } = useMemory(query);
  const total = useAnswer("total", query).answer;
  const dragged = oneOf(settings.drag, TIME_FILTERS);
  const moments = [
    { id: "", label: "All that was allocated" },
    ...momentOptions(useFile().info, settings.at, "Live at "),
  ];
  const toggleForm = () => amend({ filters: settings.filters ? undefined : "open" });
  usePageKeys({ f: toggleForm });

  return (
    <section class="panel" aria-label="Selection">
      <header>
        <Menu
          label="What to count"
          options={moments}
          value={settings.at ?? ""}
          onChange={(at) => changeQuery({ at })}
        />
        <output aria-label="Selected">
          {total && (
            <>
              <b>{formatBytes(total.total_bytes)}</b>{" "}
              <span class="muted">
                {total.total_error_bytes > 0 && `± ${formatBytes(total.total_error_bytes)}, `}from{" "}
                {formatCounted(total.total_samples, "sample")}
              </span>
            </>
          )}
        </output>
        <FilterChips />
        <span class="spacer" />
        <Menu
          label="What dragging selects"
          options={DRAG_OPTIONS}
          value={dragged.id}
          onChange={(id) => amend({ drag: unlessFirst(oneOf(id, TIME_FILTERS), TIME_FILTERS) })}
        />
        <button type="button" aria-expanded={Boolean(settings.filters)} onClick={toggleForm}>
          Filters {settings.filters ? "▴" : "▾"}
        </button>
      </header>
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
      {settings.filters && <FilterForm />}
    </section>
  );
}
