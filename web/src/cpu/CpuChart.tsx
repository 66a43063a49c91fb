/* The threads' load over time, under live memory if the file has that too. */
import { useAnswer } from "../api/client";
import type { SampleQuery, Thread } from "../api/types";
import { formatBytes, formatInstant } from "../format/units";
import { curvesBySelection, markersOf } from "../memory/curves";
import { useSpanOf } from "../memory/MemoryChart";
import { useFile } from "../state/file";
import { liveMemoryOf } from "../state/moments";
import { AreaTrack } from "../time/AreaTrack";
import { MARKER_HEIGHT } from "../time/draw";
import { indexAt } from "../time/series";
import { type Axis, queryOfAxis } from "../time/shown";
import { lengthOf, type Span } from "../time/span";
import { TimeChart } from "../time/TimeChart";
import { Answered } from "../ui/Answered";
import { LANE_HEIGHT } from "./lanes";
import { LoadsAt, ThreadTrack, useThreads } from "./ThreadTrack";

const MEMORY_HEIGHT = 44;
const MOST_LANES = 8;

interface CpuChartProps {
  axis: Axis;
  query: SampleQuery;
  /** As the commands spell it. */
  range: string | undefined;
  onRange(range: Span): void;
  /** A click on a lane. */
  onThread?(thread: Thread): void;
}

export function CpuChart({ axis, query, range, onRange, onThread }: CpuChartProps) {
  const { index, info } = useFile();
  const asked = useThreads(query, axis, MOST_LANES);
  const memory = useAnswer("memory", liveMemoryOf(info) && { file: index, ...queryOfAxis(axis) }).answer;
  const span = useSpanOf(range);
  const laneAt = (y: number) => Math.floor((y - MARKER_HEIGHT - (memory ? MEMORY_HEIGHT : 0)) / LANE_HEIGHT);
  if (asked.problem) return null;
  return (
    <Answered asked={asked}>
      {(threads) => (
        <TimeChart
          {...axis}
          label="CPU over time"
          markers={markersOf(info)}
          range={span}
          onRange={onRange}
          onMoment={(_, point) => {
            const thread = point && threads.threads[laneAt(point.y)];
            if (thread) onThread?.(thread);
          }}
          tooltip={({ time }) => (
            <>
              <b>
                {memory ? `${formatBytes(memory.live[indexAt(memory.times_us, time)] ?? 0)} live at ` : "At "}
                {formatInstant(time, lengthOf(axis.shown) / 500, axis.shown.to)}
              </b>
              <LoadsAt threads={threads} time={time} />
            </>
          )}
        >
          {memory && (
            <AreaTrack
              curves={curvesBySelection({ ...memory, filtered: null })}
              height={MEMORY_HEIGHT}
              format={formatBytes}
            />
          )}
          <ThreadTrack threads={threads} />
        </TimeChart>
      )}
    </Answered>
  );
}
