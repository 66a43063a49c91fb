import { useMemo } from "preact/hooks";
import { useAnswer } from "../../api/client";
import type { CpuChart } from "../../api/types";
import { Search } from "../../calls/CallFlame";
import { FunctionActions } from "../../calls/FunctionActions";
import { NothingSelected } from "../../calls/NothingSelected";
import { positionOfSite } from "../../calls/sites";
import { nameOfThread } from "../../cpu/lanes";
import { FlameCanvas } from "../../flame/FlameCanvas";
import { type Box, boxAt } from "../../flame/layout";
import { matchesSearch } from "../../format/names";
import { formatCounted, formatDuration, formatInstant } from "../../format/units";
import { useFile } from "../../state/file";
import { filtersOf } from "../../state/filters";
import { amend, usePlace } from "../../state/navigation";
import { useFilterSettings } from "../../state/query";
import { functionFill } from "../../theme/colours";
import { type Axis, queryOfAxis } from "../../time/shown";
import { fitWithin } from "../../time/span";
import { TimeAxis } from "../../time/TimeChart";
import { Answered } from "../../ui/Answered";
import { CodeName, Panel } from "../../ui/layout";
import { layOutChart, type Run, spellBox } from "./chart";

function When({ box: { from, to, node } }: { box: Box<Run> }) {
  return (
    <span class="spacer">
      <b>{formatDuration(to - from)}</b> elapsed from {formatInstant(from, Math.max(1, to - from) / 10, to)},{" "}
      {formatCounted(node.samples, "sample")}
    </span>
  );
}

function Chart({ chart, axis }: { chart: CpuChart; axis: Axis }) {
  const { box, search } = usePlace().settings;
  const layout = useMemo(() => layOutChart(chart), [chart]);
  const [depth = -1, time = 0] = box?.split("-").map(Number) ?? [];
  const selected = boxAt(layout, depth, time);
  return (
    <>
      <FlameCanvas
        {...axis}
        label="Flame chart"
        layout={layout}
        above={(width) => <TimeAxis shown={axis.shown} width={width} />}
        fillOf={({ name }, dark) => functionFill(name, dark)}
        figureOf={({ total }) => formatDuration(total)}
        isMatch={search ? ({ name }) => matchesSearch(name, search) : undefined}
        selected={selected}
        onSelect={(chosen) => amend({ box: spellBox(chosen) })}
        onZoom={(chosen) => axis.onShow(fitWithin(chosen ?? axis.whole, axis.whole))}
        tooltip={(hovered) => (
          <>
            <CodeName name={hovered.node.name} position={positionOfSite(hovered.node)} />
            <When box={hovered} />
          </>
        )}
      />
      <footer>
        {selected ? (
          <>
            <CodeName name={selected.node.name} position={positionOfSite(selected.node)} />
            <When box={selected} />
            <FunctionActions {...selected.node} />
          </>
        ) : (
          <span class="hint">
            Double-click a box to zoom to it, or use Ctrl and the wheel. Drag to move.
            {chart.least_us > 0 && ` Calls shorter than ${formatDuration(chart.least_us)} appear as you zoom in.`}
            {chart.skipped_samples > 0 &&
              ` Not drawn: ${formatCounted(chart.skipped_samples, "sample")} of the recorder or without a whole stack.`}
          </span>
        )}
      </footer>
    </>
  );
}

export function ChartView({ axis }: { axis: Axis }) {
  const asked = useAnswer("cpu/chart", {
    file: useFile().index,
    ...filtersOf(useFilterSettings()),
    ...queryOfAxis(axis),
  });
  const { thread, bridged_us } = asked.answer ?? {};
  const pauses = bridged_us ? `; boxes span pauses under ${formatDuration(bridged_us)}` : "";
  return (
    <Panel
      title={thread ? `Flame chart of ${nameOfThread(thread)}` : "Flame chart"}
      hint={`Its stack, in order of time. A gap is time in which it did not run${pauses}.`}
      tools={<Search label="Find a function" />}
      fills
    >
      <Answered asked={asked}>
        {(chart) => (chart.thread ? <Chart chart={chart} axis={axis} /> : <NothingSelected />)}
      </Answered>
    </Panel>
  );
}
