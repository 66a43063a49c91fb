/* A file's lanes and counters, over its time axis. */
import type { LaneKind, View } from "../../api/types";
import { formatCount, formatShare } from "../../format/units";
import { go, usePlace } from "../../state/navigation";
import { scaleOf } from "../../time/clocks";
import { GUTTER, MARKER_HEIGHT } from "../../time/draw";
import { type Axis, spellSpan } from "../../time/shown";
import { lengthOf, type Span } from "../../time/span";
import { TimeChart, useTimeView } from "../../time/TimeChart";
import { type Point, useCanvas } from "../../ui/canvas";
import { drawLanes, formatReading, stripsOn } from "./drawLanes";
import { nameIn, painterOf } from "./paint";
import { formatNanoseconds, type Recording, selectTask } from "./recording";
import { type LaneChoice, type Shelf, stackShelves } from "./shelves";

const WORDS: Record<LaneKind, readonly [one: string, many: string]> = {
  running: ["Ran for", "runs"],
  sleep: ["Nothing to run for", "sleeps"],
  gc: ["GC pause of", "GC pauses"],
  phase: ["GC phase of", "GC phases"],
  span: ["Span of", "spans"],
  note: ["", "events"],
  lost: ["Events were lost within these", "losses of events"],
};

/** Of the plot's width, on either side of the pointer. */
const REACH = 0.002;

interface Found {
  readonly title: string;
  readonly text: string;
  readonly task?: number | undefined;
}

function findOn(shelf: Shelf, view: View, time: number, reach: number): Found | undefined {
  const steps = view.counters.find(({ id }) => id === shelf.counter?.id)?.steps;
  const step = steps?.findLast(([at]) => at <= time);
  if (step) return { title: shelf.heading ?? "", text: formatReading(step[1]) };

  const isNear = ([start, end]: readonly [number, number, ...unknown[]]) =>
    start - reach <= time && time <= end + reach;
  for (const { kind, items, groups } of stripsOn(shelf, view).reverse()) {
    const [one, many] = WORDS[kind];
    const item = items.find(([start, end]) => start <= time && time <= end) ?? items.find(isNear);
    if (item)
      return {
        title: nameIn(view, item[2]),
        text: one && `${one} ${formatNanoseconds(item[1] - item[0])}`,
        task: item[3],
      };
    const group = groups.find(isNear);
    if (!group) continue;
    const [start, end, count, covered] = group;
    const share = covered ? `${formatShare(covered, end - start)} of ${formatNanoseconds(end - start)}. ` : "";
    return { title: `${formatCount(count)} ${many}`, text: `${share}Zoom in to tell them apart.` };
  }
  return undefined;
}

function Shelves(props: { shelves: readonly Shelf[]; height: number; view: View | undefined; recording: Recording }) {
  const { shelves, height, view, recording } = props;
  const { shown, width } = useTimeView();
  const { search } = usePlace().settings;
  const canvas = useCanvas({ width: width + GUTTER, height }, (surface) => {
    const xOf = scaleOf(shown, width, recording.offset);
    if (view) drawLanes(painterOf({ ...surface, width }, view, xOf, recording.outline.end_ns), shelves, search);
  });
  return <canvas class="timeline-lanes" ref={canvas} style={{ height: `${height}px` }} />;
}

interface LanesProps {
  recording: Recording;
  view: View | undefined;
  choice: LaneChoice;
  axis: Axis;
  range: Span | undefined;
}

export function Lanes({ recording, view, choice, axis, range }: LanesProps) {
  const { info, outline, offset } = recording;
  const { shelves, height } = stackShelves(info, outline, choice);
  const markers = info.marks.map(
    ({ moment, name, time_us }) => ({ id: moment, label: name, time: offset + time_us, shape: "dot" }) as const,
  );
  function find(time: number, point: Point | undefined) {
    const y = (point?.y ?? 0) - MARKER_HEIGHT;
    const shelf = shelves.find(({ top, height }) => y >= top && y < top + height);
    return shelf && view && findOn(shelf, view, (time - offset) * 1000, lengthOf(axis.shown) * 1000 * REACH);
  }
  return (
    <TimeChart
      {...axis}
      label={`Lanes of ${recording.name}`}
      markers={markers}
      range={range}
      onRange={(span) => go({ range: spellSpan(span), task: undefined, "task-file": undefined })}
      onMoment={(time, point) => selectTask(recording, find(time, point)?.task)}
      tooltip={({ time, point }) => {
        const found = find(time, point);
        return (
          found && (
            <>
              <span class="code">{found.title}</span>
              <span class="muted">{found.text}</span>
            </>
          )
        );
      }}
    >
      <Shelves shelves={shelves} height={height} view={view} recording={recording} />
    </TimeChart>
  );
}
