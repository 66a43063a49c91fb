/* A file's promises and fibers. Dragging moves both the time and the focus. */

import { useRef, useState } from "preact/hooks";
import type { Step, View } from "../../api/types";
import { formatCount, formatCounted } from "../../format/units";
import { usePlace } from "../../state/navigation";
import { type Scale, scaleOf } from "../../time/clocks";
import { drawOverlay, GUTTER, MARKER_HEIGHT } from "../../time/draw";
import { timeKeys, useZoom } from "../../time/gestures";
import type { Axis } from "../../time/shown";
import { clamp, type Span } from "../../time/span";
import { type Point, pointIn, useCanvas, useSize } from "../../ui/canvas";
import { handleKey } from "../../ui/keys";
import { Tooltip } from "../../ui/Tooltip";
import { STATES } from "./codes";
import { drawRows } from "./drawRows";
import { nameIn, painterOf } from "./paint";
import { focusBounds, project, ROW_PITCH, rowsThatFit } from "./projection";
import { formatNanoseconds, type Recording, selectedTask, selectTask } from "./recording";
import { STATE_WORDS } from "./TaskPanel";

const REACH = 4;
const ROWS_PER_KEY = 3;

const isZoomGesture = (event: MouseEvent) => event.type !== "wheel" || !event.shiftKey;

function findAt(view: View, xOf: Scale, x: number, place: number) {
  const isNear = (reach: number) => (item: readonly [number, number, ...unknown[]]) =>
    xOf(item[0]) - reach <= x && x <= xOf(item[1]) + reach;
  const strip = view.rows.find(({ kind, row }) => kind === "lines" && row === Math.floor(place));
  const line = strip?.items.find(isNear(0)) ?? strip?.items.find(isNear(REACH));
  const note = view.notes.find(([time, row]) => row === strip?.row && isNear(REACH)([time, time]));
  if (line) {
    const [start, end, name, task, state] = line;
    const text = `${formatNanoseconds(end - start)}, ${STATE_WORDS[STATES[state] ?? "pending"]}`;
    return { task, title: nameIn(view, name), text: note ? `${text}. Here: ${nameIn(view, note[2])}` : text };
  }
  const group = strip?.groups.find(isNear(REACH));
  return (
    group && { task: undefined, title: `${formatCount(group[2])} short lines`, text: "Zoom in to tell them apart." }
  );
}

function Crowded({ view }: { view: View }) {
  const hidden = [
    view.hidden_arrows > 0 && formatCounted(view.hidden_arrows, "arrow"),
    view.hidden_notes > 0 && formatCounted(view.hidden_notes, "note"),
  ].filter(Boolean);
  return hidden.length > 0 ? (
    <span class="tag timeline-crowded">Too close to draw: {hidden.join(" and ")}. Zoom in.</span>
  ) : null;
}

interface RowsProps {
  recording: Recording;
  view: View | undefined;
  chain: readonly Step[];
  axis: Axis;
  range: Span | undefined;
  focus: number;
  onFocus(focus: number): void;
}

export function Rows({ recording, view, chain, axis, range, focus, onFocus }: RowsProps) {
  const { outline, offset } = recording;
  const { settings } = usePlace();
  const plot = useRef<HTMLDivElement>(null);
  const draggedFrom = useRef<number>(undefined);
  const [hover, setHover] = useState<{ point: Point; pointer: Point }>();
  const { width, height } = useSize(plot);
  useZoom(plot, width, axis, isZoomGesture);

  const vertical = { rows: outline.row_count, height, focus, linear: settings.rows === "linear" };
  const bounds = focusBounds(vertical);
  const projection = project(vertical);
  const xOf = scaleOf(axis.shown, width, offset);
  const moveBy = (rows: number) => onFocus(clamp(clamp(focus, bounds) + rows, bounds));
  const find = ({ x, y }: Point) => view && findAt(view, xOf, x, projection.placeAt(y));
  const found = hover && find(hover.point);

  const canvas = useCanvas({ width, height }, (surface) => {
    const selected = selectedTask(settings, recording);
    if (view) drawRows({ ...painterOf(surface, view, xOf, outline.end_ns), projection, outline, selected, chain });
    surface.context.translate(0, -MARKER_HEIGHT);
    drawOverlay(surface, { shown: axis.shown, markers: [], moment: undefined, range, pointer: undefined });
  });

  function onPointerMove(event: PointerEvent) {
    const point = pointIn(event.currentTarget as Element, event);
    const dragging = event.buttons === 1 && event.isPrimary;
    if (dragging && draggedFrom.current !== undefined) moveBy((draggedFrom.current - point.y) / ROW_PITCH);
    draggedFrom.current = dragging ? point.y : undefined;
    setHover(dragging ? undefined : { point, pointer: { x: event.clientX, y: event.clientY } });
  }
  const keys = {
    ...timeKeys(axis),
    ArrowUp: () => moveBy(-ROWS_PER_KEY),
    ArrowDown: () => moveBy(ROWS_PER_KEY),
    PageUp: () => moveBy(-rowsThatFit(height) / 2),
    PageDown: () => moveBy(rowsThatFit(height) / 2),
    Escape: () => selectTask(recording, undefined),
  };

  return (
    <div class="timeline-rows" style={{ paddingLeft: `${GUTTER}px` }}>
      {outline.row_count > rowsThatFit(height) && (
        <input
          type="range"
          aria-label="Row in focus"
          title={`${formatCounted(outline.row_count, "row")}: drag to move the focus`}
          min={Math.floor(bounds.from)}
          max={Math.ceil(bounds.to)}
          value={focus}
          onInput={(event) => onFocus(event.currentTarget.valueAsNumber)}
        />
      )}
      <div
        ref={plot}
        role="application"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the keys that move the picture
        tabIndex={0}
        aria-label={`Promises and fibers of ${recording.name}`}
        style={{ cursor: found?.task === undefined ? "grab" : "pointer" }}
        onKeyDown={(event) => handleKey(event, keys)}
        onPointerMove={onPointerMove}
        onPointerLeave={() => setHover(undefined)}
        onWheel={(event) => event.shiftKey && moveBy((event.deltaY || event.deltaX) / ROW_PITCH)}
        onClick={(event) => selectTask(recording, find(pointIn(event.currentTarget, event))?.task)}
      >
        <canvas ref={canvas} />
      </div>
      {view && <Crowded view={view} />}
      {found && (
        <Tooltip at={hover.pointer}>
          <span class="code">{found.title}</span>
          <span class="muted">{found.text}</span>
        </Tooltip>
      )}
    </div>
  );
}
