import type { Memory } from "../../api/types";
import { linkToFunction } from "../../calls/links";
import { CpuChart } from "../../cpu/CpuChart";
import { useThreads } from "../../cpu/ThreadTrack";
import { curvesBySite, REST_COLOUR } from "../../memory/curves";
import { MemoryChart, useMemory } from "../../memory/MemoryChart";
import { useFile } from "../../state/file";
import { durationOf } from "../../state/moments";
import { amend, go, usePlace } from "../../state/navigation";
import { NO_FILTERS } from "../../state/query";
import { Legend } from "../../time/AreaTrack";
import type { Series } from "../../time/series";
import { spellSpan, useShownSpan } from "../../time/shown";
import { Answered } from "../../ui/Answered";
import { Check } from "../../ui/controls";
import { Panel } from "../../ui/layout";

const CHART_HEIGHT = 230;
const MOST_LANES = 3;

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
  const { index: file, info } = useFile();
  const { axis, asked } = useMemory({ file });
  const threads = useThreads({ file }, axis, MOST_LANES).answer;
  return (
    <Panel
      title={threads ? "Live memory, and CPU by thread" : "Live memory"}
      hint={`By ${info.census?.bands ?? "the function that allocated it"}. Click a moment, drag across a range, or scroll to zoom.`}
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
                threads={threads}
                moment={allocated ? undefined : at}
                onMoment={(moment) => go({ at: moment, snapshot: undefined, allocated: undefined })}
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

/** For a file without allocations. */
export function CpuHistory() {
  const { index, info } = useFile();
  const axis = useShownSpan(durationOf(info));
  return (
    <Panel title="CPU by thread" hint="A full lane is one busy core. Drag across a range, or scroll to zoom.">
      <CpuChart
        axis={axis}
        query={{ file: index }}
        range={usePlace().settings.during}
        onRange={(range) => go({ during: spellSpan(range) })}
      />
    </Panel>
  );
}
