import type { Info } from "../../api/types";
import { SelectionPanel } from "../../calls/SelectionPanel";
import { CALL_VIEWS, ViewChoice } from "../../calls/views";
import { CpuChart } from "../../cpu/CpuChart";
import { nameOfThread } from "../../cpu/lanes";
import { formatShare } from "../../format/units";
import { useFile } from "../../state/file";
import { cpuMeasure, MeasureContext } from "../../state/measure";
import { durationOf } from "../../state/moments";
import { usePlace } from "../../state/navigation";
import { oneOf } from "../../state/place";
import { changeQuery, useSampleQuery } from "../../state/query";
import { type Axis, spellSpan, useShownSpan } from "../../time/shown";
import { Menu } from "../../ui/controls";
import type { Tab } from "../tab";
import { ChartView } from "./ChartView";

const CHART_VIEW = { id: "chart", label: "Flame chart", View: ChartView } as const;

function Remark({ cpu, zooms }: { cpu: Info["cpu"]; zooms: boolean }) {
  if (!cpu) return null;
  const incomplete = cpu.samples - cpu.complete_stacks;
  return (
    <>
      {incomplete > 0 && (
        <span class="tag" title="Their outer frames could not be found. They are under <incomplete stack>.">
          {formatShare(incomplete, cpu.samples)} of stacks are incomplete
        </span>
      )}
      {cpu.duration_us > 0 && (
        <span class="muted">Drag to {zooms ? "zoom" : "select a range"}; click a lane for its thread.</span>
      )}
    </>
  );
}

/** Above a flame chart, dragging zooms: a range with nothing around it would say less. */
function Selection({ axis, zooms }: { axis: Axis; zooms: boolean }) {
  const { cpu } = useFile().info;
  const { during, thread } = usePlace().settings;
  const threads = cpu?.threads.map((other) => ({ id: String(other.id), label: nameOfThread(other) })) ?? [];
  const options = [{ id: "", label: "All threads" }, ...threads];
  return (
    <SelectionPanel
      before={
        threads.length > 1 && (
          <Menu label="Thread" options={options} value={thread ?? ""} onChange={(id) => changeQuery({ thread: id })} />
        )
      }
      after={<Remark cpu={cpu} zooms={zooms} />}
    >
      <CpuChart
        axis={axis}
        query={useSampleQuery()}
        range={during}
        onRange={(range) => (zooms ? axis.onShow(range) : changeQuery({ during: spellSpan(range) }))}
        onThread={({ id }) => changeQuery({ thread: String(id) === thread ? undefined : id })}
      />
    </SelectionPanel>
  );
}

function Cpu() {
  const { info } = useFile();
  const axis = useShownSpan(durationOf(info));
  const [flame, ...others] = CALL_VIEWS;
  const views = [flame, ...(info.cpu?.duration_us ? [CHART_VIEW] : []), ...others] as const;
  const view = oneOf(usePlace().settings.view, views);
  return (
    <MeasureContext.Provider value={cpuMeasure(info)}>
      <Selection axis={axis} zooms={view === CHART_VIEW} />
      <ViewChoice views={views} value={view.id} />
      <view.View axis={axis} />
    </MeasureContext.Provider>
  );
}

export const cpu: Tab = {
  id: "cpu",
  title: "CPU",
  question: "Where did the time go?",
  suits: (info) => info.cpu !== undefined,
  View: Cpu,
};
