/* A time axis with any number of tracks above it. The chart owns zooming, the selection, the markers and the pointer;
 * a track is a child that draws itself for what `useTimeView` returns. */
import { type ComponentChildren, createContext } from "preact";
import { useContext, useRef } from "preact/hooks";
import { type Point, useCanvas, useSize } from "../ui/canvas";
import { handleKey } from "../ui/keys";
import { Tooltip } from "../ui/Tooltip";
import { AXIS_HEIGHT, drawAxis, drawOverlay, GUTTER, MARKER_HEIGHT, type Marker } from "./draw";
import { type Hover, isTimeZoomGesture, type TimeControls, timeKeys, usePointer, useZoom } from "./gestures";
import { lengthOf, positionOf, type Span, ticksOf } from "./span";
import "./time.css";

export interface TimeView {
  readonly shown: Span;
  /** Of the plot, in pixels. A track's canvas has GUTTER more on its left, for its own labels. */
  readonly width: number;
}

const TimeViewContext = createContext<TimeView>({ shown: { from: 0, to: 1 }, width: 0 });

export function useTimeView(): TimeView {
  return useContext(TimeViewContext);
}

interface TimeChartProps extends TimeControls {
  label: string;
  markers?: readonly Marker[];
  /** A click on a marker, or just beside it. */
  onMarker?(marker: Marker): void;
  /** Unix time in microseconds at time 0, to label the axis with the time of day. */
  clockStart?: number | undefined;
  tooltip?(hover: Hover, marker: Marker | undefined): ComponentChildren;
  children: ComponentChildren;
}

export function TimeAxis({ shown, width, clockStart }: TimeView & Pick<TimeChartProps, "clockStart">) {
  const canvas = useCanvas({ width: width + GUTTER, height: AXIS_HEIGHT }, (surface) =>
    drawAxis(surface, shown, ticksOf(shown, width, clockStart)),
  );
  return <canvas ref={canvas} style={{ height: `${AXIS_HEIGHT}px` }} />;
}

const MARKER_REACH = 5;

export function TimeChart(props: TimeChartProps) {
  const { whole, shown, markers = [], moment, onShow } = props;
  const plot = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(plot);
  const markerNear = (time: number) =>
    markers.find(
      (marker) => Math.abs(positionOf(marker.time, shown, width) - positionOf(time, shown, width)) <= MARKER_REACH,
    );
  function choose(time: number, point?: Point) {
    const marker = markerNear(time);
    if (marker && props.onMarker) props.onMarker(marker);
    else props.onMoment?.(time, point);
  }

  useZoom(plot, width, props, isTimeZoomGesture);
  const { hover, dragged, handlers } = usePointer(width, { ...props, onMoment: choose });
  const range = dragged ?? props.range;
  const overlay = useCanvas({ width, height }, (surface) =>
    drawOverlay(surface, { shown, markers, moment, range, pointer: hover?.point.x }),
  );
  const tooltip = hover && !dragged && props.tooltip?.(hover, markerNear(hover.time));

  return (
    <div class="time-chart" style={{ paddingTop: `${MARKER_HEIGHT}px` }}>
      <TimeViewContext.Provider value={{ shown, width }}>{props.children}</TimeViewContext.Provider>
      <TimeAxis shown={shown} width={width} clockStart={props.clockStart} />
      <div
        class="time-plot"
        ref={plot}
        role="slider"
        tabIndex={0}
        aria-label={props.label}
        aria-valuemin={whole.from}
        aria-valuemax={whole.to}
        aria-valuenow={moment ?? whole.from}
        style={{ left: `${GUTTER}px`, bottom: `${AXIS_HEIGHT}px` }}
        onKeyDown={(event) => handleKey(event, timeKeys(props))}
        {...handlers}
      >
        <canvas ref={overlay} />
      </div>
      {lengthOf(shown) < lengthOf(whole) && (
        <button type="button" class="time-reset" onClick={() => onShow(whole)}>
          Show the whole run
        </button>
      )}
      {tooltip && <Tooltip at={hover.pointer}>{tooltip}</Tooltip>}
    </div>
  );
}
