/* A track with a lane for each thread, filled as high as the thread was busy. */
import { useAnswer } from "../api/client";
import type { CpuThreads, SampleQuery } from "../api/types";
import { formatShare } from "../format/units";
import { useFile } from "../state/file";
import { GUTTER } from "../time/draw";
import { type Axis, queryOfAxis } from "../time/shown";
import { positionOf, type Span } from "../time/span";
import { useTimeView } from "../time/TimeChart";
import { type Surface, useCanvas } from "../ui/canvas";
import { LANE_HEIGHT, type Lane, lanesOf, loadAt } from "./lanes";

const LANE_GAP = 4;

/** Asks nothing of a file whose samples have no times. A range is left to the chart, which shades the rest. */
export function useThreads({ cpu: _cpu, during: _during, ...query }: SampleQuery, axis: Axis, limit: number) {
  const hasTimes = Boolean(useFile().info.cpu?.duration_us);
  return useAnswer("cpu/threads", hasTimes ? { ...query, ...queryOfAxis(axis), limit } : undefined);
}

function drawLane(surface: Surface, lane: Lane, xs: readonly number[], bottom: number): void {
  const { context, theme, width } = surface;
  const room = LANE_HEIGHT - LANE_GAP;
  function fillLoad(load: readonly number[], colour: string) {
    context.beginPath();
    context.moveTo(xs[0] ?? 0, bottom);
    for (const [index, cores] of load.entries()) {
      context.lineTo(xs[index] ?? 0, bottom - room * Math.min(1, cores));
      context.lineTo(xs[index + 1] ?? 0, bottom - room * Math.min(1, cores));
    }
    context.lineTo(xs.at(-1) ?? 0, bottom);
    context.fillStyle = theme.colour(colour);
    context.fill();
  }
  context.fillStyle = theme.colour("--raised");
  context.fillRect(GUTTER, bottom - room, width, room);
  fillLoad(lane.load, "--series-rest");
  fillLoad(lane.counted, "--load");
  context.fillStyle = theme.text;
  context.fillText(lane.name, GUTTER + 6, bottom - room / 2);
}

function drawLanes(surface: Surface, lanes: readonly Lane[], edges: readonly number[], shown: Span): void {
  const xs = edges.map((time) => GUTTER + Math.max(0, positionOf(time, shown, surface.width - GUTTER)));
  for (const [index, lane] of lanes.entries()) drawLane(surface, lane, xs, (index + 1) * LANE_HEIGHT);
  surface.context.fillStyle = surface.theme.muted;
  surface.context.textAlign = "right";
  surface.context.fillText("CPU", GUTTER - 8, (LANE_HEIGHT + LANE_GAP) / 2);
}

export function ThreadTrack({ threads }: { threads: CpuThreads }) {
  const { shown, width } = useTimeView();
  const lanes = lanesOf(threads);
  const height = lanes.length * LANE_HEIGHT;
  const canvas = useCanvas({ width: width + GUTTER, height }, (surface) =>
    drawLanes(surface, lanes, threads.edges_us, shown),
  );
  return <canvas ref={canvas} aria-label="CPU by thread" style={{ height: `${height}px` }} />;
}

/** For a tooltip. */
export function LoadsAt({ threads, time }: { threads: CpuThreads; time: number }) {
  return (
    <ul class="values">
      {lanesOf(threads).map((lane, index) => (
        <li key={index}>
          {lane.name}
          <b>{formatShare(loadAt(lane, threads.edges_us, time), 1)} CPU</b>
        </li>
      ))}
    </ul>
  );
}
