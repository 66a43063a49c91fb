import { useAnswer } from "../../api/client";
import { formatBytes, formatDuration } from "../../format/units";
import { PartChanges } from "../../memory/PartTables";
import { curvesByPart } from "../../memory/parts";
import { useFile } from "../../state/file";
import { durationOf } from "../../state/moments";
import { AreaTrack, Legend, ValuesAt } from "../../time/AreaTrack";
import { indexAt } from "../../time/series";
import { queryOfAxis, useShownSpan } from "../../time/shown";
import { TimeChart } from "../../time/TimeChart";
import { Panel } from "../../ui/layout";

const CHART_HEIGHT = 170;

/** Nothing for a file whose processes did not measure their parts. */
export function ProcessHistory() {
  const { index: file, info } = useFile();
  const axis = useShownSpan(durationOf(info));
  const memory = useAnswer("memory/parts", { file, ...queryOfAxis(axis) }).answer;
  if (!memory?.change) return null;

  const { change, pid, times_us, parts } = memory;
  const curves = curvesByPart(memory);
  function tooltip(time: number) {
    const index = indexAt(times_us, time);
    const resident = parts.reduce((sum, { bytes }) => sum + (bytes[index] ?? 0), 0);
    return (
      <>
        <b>
          {formatBytes(resident)} resident at {formatDuration(times_us[index] ?? 0)}
        </b>
        <ValuesAt curves={curves} time={time} format={formatBytes} />
      </>
    );
  }
  const span = `from ${formatDuration(change.old_time_us)} to ${formatDuration(change.new_time_us)}`;
  return (
    <Panel
      title="The whole process"
      hint={`The parts of the resident size of pid ${pid}, and their growth ${span}. Drag across a range for its own.`}
    >
      <TimeChart {...axis} label="Resident size by part" onRange={axis.onShow} tooltip={({ time }) => tooltip(time)}>
        <AreaTrack curves={curves} height={CHART_HEIGHT} format={formatBytes} />
      </TimeChart>
      <Legend curves={curves} />
      <PartChanges change={change} />
    </Panel>
  );
}
