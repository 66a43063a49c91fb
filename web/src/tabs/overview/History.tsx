import type { Memory } from "../../api/types";
import { linkToFunction } from "../../calls/links";
import { curvesBySite, REST_COLOUR } from "../../memory/curves";
import { MemoryChart, useMemory } from "../../memory/MemoryChart";
import { useFile } from "../../state/file";
import { amend, go, usePlace } from "../../state/navigation";
import { NO_FILTERS } from "../../state/query";
import { Legend } from "../../time/AreaTrack";
import type { Series } from "../../time/series";
import { Answered } from "../../ui/Answered";
import { Check } from "../../ui/controls";
import { Panel } from "../../ui/layout";

const CHART_HEIGHT = 230;

function ChartOptions({ memory }: { memory: Memory | undefined }) {
  const { lines, clock } = usePlace().settings;
  return (
    <>
      {(memory?.heap || memory?.resident) && (
        <Check
          label="Heap size and RSS"
          checked={!lines}
          onToggle={() => amend({ lines: lines ? undefined : "off" })}
        />
      )}
      {Boolean(useFile().info.start_unix_us) && (
        <Check
          label="Time of day"
          checked={Boolean(clock)}
          onToggle={() => amend({ clock: clock ? undefined : "on" })}
        />
      )}
    </>
  );
}

export function History() {
  const { at = "peak", allocated, lines } = usePlace().settings;
  const { axis, asked } = useMemory({ file: useFile().index });
  return (
    <Panel
      title="Live memory"
      hint="By the function that allocated it. Click a moment, drag across a range, or scroll to zoom."
      tools={<ChartOptions memory={asked.answer} />}
    >
      <Answered asked={asked}>
        {(memory) => {
          const curves = curvesBySite(memory, !lines);
          const isSite = (series: Series) => curves.areas.includes(series) && series.colour !== REST_COLOUR;
          return (
            <>
              <MemoryChart
                axis={axis}
                memory={memory}
                curves={curves}
                height={CHART_HEIGHT}
                moment={allocated ? undefined : at}
                onMoment={(moment) => go({ at: moment, allocated: undefined })}
                range={allocated}
                onRange={(range) => go({ at: undefined, allocated: range })}
              />
              <Legend
                curves={curves}
                linkOf={(series) => (isSite(series) ? linkToFunction(series.name, { ...NO_FILTERS, at }) : undefined)}
              />
            </>
          );
        }}
      </Answered>
    </Panel>
  );
}
