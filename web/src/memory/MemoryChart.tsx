import type { ComponentChildren } from "preact";
import { useAnswer } from "../api/client";
import type { AllocationQuery, CpuThreads, Memory } from "../api/types";
import { LoadsAt, ThreadTrack } from "../cpu/ThreadTrack";
import { formatBytes, formatInstant, spellTime } from "../format/units";
import { useFile } from "../state/file";
import { describeMoment, durationOf, timeOfMoment } from "../state/moments";
import { usePlace } from "../state/navigation";
import { AreaTrack, ValuesAt } from "../time/AreaTrack";
import { type Curves, indexAt } from "../time/series";
import { type Axis, queryOfAxis, spellSpan, useShownSpan } from "../time/shown";
import { lengthOf, type Span } from "../time/span";
import { TimeChart } from "../time/TimeChart";
import { markersOf } from "./curves";

/** Live memory for the part of the run that is shown. */
export function useMemory(query: AllocationQuery) {
  const { info } = useFile();
  const axis = useShownSpan(durationOf(info));
  return { axis, asked: useAnswer("memory", { ...query, ...queryOfAxis(axis) }) };
}

/** A range of moments, such as "1s..peak", as times. An end that is left out is that of the run. */
export function useSpanOf(range: string | undefined): Span | undefined {
  const { info } = useFile();
  const [start, end] = range?.split("..") ?? [];
  const from = timeOfMoment(info, start === "" ? "0" : start);
  const to = timeOfMoment(info, end === "" ? "end" : end);
  return from === undefined || to === undefined ? undefined : { from, to };
}

interface MemoryChartProps {
  axis: Axis;
  memory: Memory;
  curves: Curves;
  height: number;
  /** For lanes under the memory. */
  threads?: CpuThreads | undefined;
  /** As the commands spell them. */
  moment?: string | undefined;
  onMoment(moment: string): void;
  range?: string | undefined;
  /** Without it, dragging zooms. */
  onRange?(range: string): void;
}

export function MemoryChart({
  axis,
  memory,
  curves,
  height,
  threads,
  moment,
  onMoment,
  range,
  onRange,
}: MemoryChartProps) {
  const { info } = useFile();
  const byClock = usePlace().settings.clock !== undefined;

  function tooltip(time: number, marker: string | undefined): ComponentChildren {
    const when = marker ? describeMoment(info, marker) : formatInstant(time, lengthOf(axis.shown) / 500, axis.shown.to);
    return (
      <>
        <b>
          {formatBytes(memory.live[indexAt(memory.times_us, time)] ?? 0)} live at {when}
        </b>
        {curves.areas.length + curves.lines.length > 1 && <ValuesAt curves={curves} time={time} format={formatBytes} />}
        {threads && <LoadsAt threads={threads} time={time} />}
      </>
    );
  }

  return (
    <TimeChart
      {...axis}
      label="Live memory over time"
      markers={markersOf(info)}
      onMarker={({ id }) => onMoment(id)}
      moment={timeOfMoment(info, moment)}
      onMoment={(time) => onMoment(spellTime(time))}
      range={useSpanOf(range)}
      onRange={(span) => (onRange ? onRange(spellSpan(span)) : axis.onShow(span))}
      clockStart={byClock ? info.start_unix_us : undefined}
      tooltip={({ time }, marker) => tooltip(marker?.time ?? time, marker?.id)}
    >
      <AreaTrack curves={curves} height={height} format={formatBytes} />
      {threads && <ThreadTrack threads={threads} />}
    </TimeChart>
  );
}
