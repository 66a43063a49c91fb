/* The mouse, touch and keyboard on a time axis. d3-zoom handles the wheel, pinching and panning; a plain drag is ours,
 * and selects. */
import { select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity } from "d3-zoom";
import type { RefObject } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { type Point, pointIn } from "../ui/canvas";
import type { KeyActions } from "../ui/keys";
import {
  between,
  clamp,
  fitWithin,
  lengthOf,
  roundTimeAt,
  SHORTEST_SPAN,
  type Span,
  spanOf,
  transformOf,
  zoomed,
} from "./span";

export interface TimeControls {
  whole: Span;
  shown: Span;
  onShow(shown: Span): void;
  moment?: number | undefined;
  /** `point` is that of a click, within the chart. */
  onMoment?(time: number, point?: Point): void;
  range?: Span | undefined;
  onRange?(range: Span): void;
}

export interface Hover {
  readonly time: number;
  /** Within the chart, and within the window. */
  readonly point: Point;
  readonly pointer: Point;
}

const CLICK_SLACK = 4;
const KEY_STEPS = 50;

export function isTimeZoomGesture(event: MouseEvent): boolean {
  return event.type !== "mousedown" || event.shiftKey || event.button === 1;
}

export function useZoom(
  element: RefObject<HTMLElement | null>,
  width: number,
  controls: TimeControls,
  isGesture: (event: MouseEvent) => boolean,
): void {
  const { whole, shown } = controls;
  const latest = useRef(controls);
  latest.current = controls;
  const behaviour = useMemo(
    () => zoom<HTMLElement, unknown>().filter(isGesture).clickDistance(CLICK_SLACK),
    [isGesture],
  );

  useLayoutEffect(() => {
    if (!element.current || width <= 0) return;
    const bounds: [[number, number], [number, number]] = [
      [0, 0],
      [width, 1],
    ];
    behaviour
      .extent(bounds)
      .translateExtent(bounds)
      .scaleExtent([1, Math.max(1, lengthOf(whole) / SHORTEST_SPAN)])
      .on("zoom", ({ transform }: D3ZoomEvent<HTMLElement, unknown>) =>
        latest.current.onShow(spanOf(transform, latest.current.whole, width)),
      );
    const { k, x } = transformOf(shown, whole, width);
    // Setting the property, unlike behaviour.transform, does not count as a gesture.
    select(element.current)
      .call(behaviour)
      .on("dblclick.zoom", null)
      .property("__zoom", zoomIdentity.translate(x, 0).scale(k));
  }, [element, behaviour, width, whole, shown]);
}

export function usePointer(width: number, { shown, onMoment, onRange }: TimeControls) {
  const [position, setPosition] = useState<Omit<Hover, "time">>();
  const [pressedAt, setPressedAt] = useState<number>();
  const timeOf = (x: number) => roundTimeAt(x, shown, width);
  const pointOf = (event: PointerEvent) => pointIn(event.currentTarget as Element, event);
  const dragTo = (x: number) =>
    pressedAt !== undefined && Math.abs(x - pressedAt) > CLICK_SLACK
      ? between(timeOf(pressedAt), timeOf(x))
      : undefined;

  const handlers = {
    onPointerDown(event: PointerEvent) {
      if (event.button !== 0 || event.shiftKey) return;
      (event.currentTarget as Element).setPointerCapture(event.pointerId);
      setPressedAt(pointOf(event).x);
    },
    onPointerMove(event: PointerEvent) {
      setPosition({ point: pointOf(event), pointer: { x: event.clientX, y: event.clientY } });
    },
    onPointerUp(event: PointerEvent) {
      if (pressedAt === undefined) return;
      const range = dragTo(pointOf(event).x);
      setPressedAt(undefined);
      if (!range) onMoment?.(timeOf(pressedAt), pointOf(event));
      else if (event.pointerType !== "touch" && lengthOf(range) > 0) onRange?.(range);
    },
    onPointerCancel: () => setPressedAt(undefined),
    onPointerLeave: () => setPosition(undefined),
  };
  const hover: Hover | undefined = position && { ...position, time: timeOf(position.point.x) };
  return { hover, dragged: position && onRange ? dragTo(position.point.x) : undefined, handlers };
}

export function timeKeys({ whole, shown, onShow, moment, onMoment, range, onRange }: TimeControls): KeyActions {
  const step = lengthOf(shown) / KEY_STEPS;
  const here = clamp(moment ?? range?.to ?? (shown.from + shown.to) / 2, shown);
  const beside = (steps: number) => clamp(Math.round(here + steps * step), whole);
  const extend = (earlier: number, later: number) => {
    const { from, to } = range ?? { from: here, to: here };
    onRange?.(between(clamp(Math.round(from - earlier * step), whole), clamp(Math.round(to + later * step), whole)));
  };
  const pan = (by: number) => onShow(fitWithin({ from: shown.from + by, to: shown.to + by }, whole));
  const zoomIn = () => onShow(zoomed(shown, 2, here, whole));
  return {
    ArrowLeft: () => onMoment?.(beside(-1)),
    ArrowRight: () => onMoment?.(beside(1)),
    "Shift+ArrowLeft": () => extend(1, 0),
    "Shift+ArrowRight": () => extend(0, 1),
    "+": zoomIn,
    "=": zoomIn,
    "-": () => onShow(zoomed(shown, 0.5, here, whole)),
    a: () => pan(-10 * step),
    d: () => pan(10 * step),
    "0": () => onShow(whole),
  };
}
