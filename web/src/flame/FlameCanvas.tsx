/* Rows of boxes, of any depth: the canvas is the size of the window on them, and is drawn again on scrolling. What is
 * shown and what is selected belong to the caller. */
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { formatCounted } from "../format/units";
import { scrollToShow } from "../table/rows";
import { useZoom } from "../time/gestures";
import { type Span, timeAt } from "../time/span";
import { type Point, pointIn, useCanvas, useSize } from "../ui/canvas";
import { handleKey } from "../ui/keys";
import { isRefreshing } from "../ui/refreshing";
import { Tooltip } from "../ui/Tooltip";
import { type Appearance, drawFlame } from "./draw";
import {
  BOX_HEIGHT,
  type Box,
  boxAt,
  type Layout,
  neighbour,
  rowCount,
  type Step,
  type TreeNode,
  trunkDepth,
} from "./layout";
import "./flame.css";

export interface FlameOptions<Node> extends Appearance<Node> {
  label: string;
  /** The first row is at the bottom. */
  upward?: boolean | undefined;
  /** The caller shows the first row in its own way. */
  withoutRoot?: boolean | undefined;
}

interface FlameCanvasProps<Node> extends FlameOptions<Node> {
  layout: Layout<Node>;
  whole: Span;
  shown: Span;
  onShow(shown: Span): void;
  /** Without a box: all the way out. */
  onZoom(box: Box<Node> | undefined): void;
  selected: Box<Node> | undefined;
  onSelect(box: Box<Node>): void;
  tooltip(box: Box<Node>): ComponentChildren;
  /** A time axis for a canvas of that width. */
  above?(width: number): ComponentChildren;
}

const ANCESTORS_IN_SIGHT = 3;
const LONGEST_TRUNK = 10;

/** The plain wheel and a single finger are left to scroll. */
function isZoomGesture(event: MouseEvent | TouchEvent): boolean {
  if ("touches" in event) return event.touches.length > 1;
  return event.type === "wheel" ? event.ctrlKey || event.metaKey : event.button === 0;
}

export function FlameCanvas<Node extends TreeNode>(props: FlameCanvasProps<Node>) {
  const { layout, shown, upward, selected, onSelect, onZoom } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const size = useSize(scroller);
  const [scrolled, setScrolled] = useState(0);
  const [pointer, setPointer] = useState<{ within: Point; window: Point }>();
  const hidden = props.withoutRoot ? 1 : 0;
  const fullHeight = Math.max(size.height, (rowCount(layout) - hidden) * BOX_HEIGHT);
  const rowTop = (depth: number) =>
    upward ? fullHeight - (depth - hidden + 1) * BOX_HEIGHT : (depth - hidden) * BOX_HEIGHT;

  function boxUnder({ x, y }: Point) {
    const fromRoot = upward ? fullHeight - scrolled - y : scrolled + y;
    return boxAt(layout, hidden + Math.floor(fromRoot / BOX_HEIGHT), timeAt(x, shown, size.width));
  }
  const hovered = pointer && boxUnder(pointer.within);
  const canvas = useCanvas(size, (surface) =>
    drawFlame(surface, { ...props, hovered, topOf: (depth) => rowTop(depth) - scrolled }),
  );
  useZoom(canvas, size.width, props, isZoomGesture);

  // A graph opens at its root, unless a long trunk would then push all that is of interest out of sight.
  const trunk = useMemo(() => trunkDepth(layout), [layout]);
  const zoomedDepth = layout.zoomed?.depth ?? 0;
  const skipsTrunk =
    zoomedDepth === 0 && !props.withoutRoot && trunk > Math.max(LONGEST_TRUNK, size.height / BOX_HEIGHT / 2);
  const firstDepth = Math.max(hidden, (skipsTrunk ? trunk : zoomedDepth) - ANCESTORS_IN_SIGHT);
  const rowsAbove = upward ? 0 : Math.floor(scrolled / BOX_HEIGHT);
  const home = upward ? rowTop(firstDepth) + BOX_HEIGHT - size.height : rowTop(firstDepth);
  const homedAt = useRef("");
  useLayoutEffect(() => {
    const place = `${layout.zoomed?.node.id} ${size.height}`;
    if (!isRefreshing() || upward || homedAt.current !== place) scroller.current?.scrollTo({ top: home });
    homedAt.current = place;
  }, [home]);
  const selectedTop = selected && size.height > 0 ? rowTop(selected.depth) : undefined;
  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box || selectedTop === undefined) return;
    box.scrollTop = scrollToShow(selectedTop, selectedTop + BOX_HEIGHT, box.scrollTop, box.clientHeight);
  }, [selectedTop]);

  function move(step: Step) {
    const next = selected ? neighbour(layout, selected, step) : (layout.zoomed ?? layout.rows[0]?.[0]);
    if (next) onSelect(next);
  }
  function withBox(event: MouseEvent, act: (box: Box<Node>) => void) {
    const box = boxUnder(pointIn(event.currentTarget as Element, event));
    if (box) act(box);
  }
  const keys = {
    ArrowUp: () => move(upward ? "child" : "parent"),
    ArrowDown: () => move(upward ? "parent" : "child"),
    ArrowLeft: () => move("left"),
    ArrowRight: () => move("right"),
    Enter: () => onZoom(selected),
    Backspace: () => onZoom((layout.zoomed ?? selected)?.parent),
    Escape: () => onZoom(undefined),
  };

  return (
    <div class={props.above ? "flame under-axis" : "flame"}>
      {props.above?.(size.width)}
      <div class="flame-rows" ref={scroller} onScroll={(event) => setScrolled(event.currentTarget.scrollTop)}>
        <div style={{ height: `${fullHeight}px` }}>
          <canvas
            ref={canvas}
            tabIndex={0}
            aria-label={props.label}
            style={{ cursor: hovered ? "pointer" : "default" }}
            onKeyDown={(event) => handleKey(event, keys)}
            onClick={(event) => withBox(event, onSelect)}
            onDblClick={(event) => withBox(event, onZoom)}
            onPointerLeave={() => setPointer(undefined)}
            onPointerMove={(event) =>
              setPointer({
                within: pointIn(event.currentTarget, event),
                window: { x: event.clientX, y: event.clientY },
              })
            }
          />
        </div>
      </div>
      {rowsAbove > 0 && (
        <button type="button" class="rows-above" onClick={() => scroller.current?.scrollTo({ top: 0 })}>
          ↑ {formatCounted(rowsAbove, "row")} above
        </button>
      )}
      {pointer && hovered && <Tooltip at={pointer.window}>{props.tooltip(hovered)}</Tooltip>}
    </div>
  );
}
