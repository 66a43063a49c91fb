/* A flame graph or icicle of any depth: the canvas is the size of the window on it, and is drawn again on scrolling.
 * The selected and the zoomed node belong to the caller, which keeps them in the URL. */
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { scrollToShow } from "../table/rows";
import { useZoom } from "../time/gestures";
import { timeAt } from "../time/span";
import { type Point, pointIn, useCanvas, useSize } from "../ui/canvas";
import { handleKey } from "../ui/keys";
import { Tooltip } from "../ui/Tooltip";
import { type Appearance, drawFlame } from "./draw";
import { BOX_HEIGHT, boxAt, FULL_WIDTH, layOut, neighbour, rowCount, type Step, type TreeNode } from "./layout";
import { useGlide } from "./motion";
import "./flame.css";

interface FlameGraphProps<Node> extends Appearance<Node> {
  label: string;
  nodes: readonly Node[];
  /** The root is at the bottom. */
  upward?: boolean | undefined;
  /** The caller shows the root in its own way. */
  withoutRoot?: boolean | undefined;
  zoomed: number | undefined;
  /** Without a node: all the way out. */
  onZoom(node: Node | undefined): void;
  selected: number | undefined;
  onSelect(node: Node): void;
  tooltip(node: Node): ComponentChildren;
}

const ANCESTORS_IN_SIGHT = 3;

/** The plain wheel and a single finger are left to scroll. */
function isZoomGesture(event: MouseEvent | TouchEvent): boolean {
  if ("touches" in event) return event.touches.length > 1;
  return event.type === "wheel" ? event.ctrlKey || event.metaKey : event.button === 0;
}

export function FlameGraph<Node extends TreeNode>(props: FlameGraphProps<Node>) {
  const { upward, onSelect, onZoom } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const size = useSize(scroller);
  const [scrolled, setScrolled] = useState(0);
  const [pointer, setPointer] = useState<{ within: Point; window: Point }>();
  const layout = useMemo(() => layOut(props.nodes, props.zoomed), [props.nodes, props.zoomed]);
  const [shown, onShow] = useGlide(layout);
  const hidden = props.withoutRoot ? 1 : 0;
  const fullHeight = Math.max(size.height, (rowCount(layout) - hidden) * BOX_HEIGHT);
  const rowTop = (depth: number) =>
    upward ? fullHeight - (depth - hidden + 1) * BOX_HEIGHT : (depth - hidden) * BOX_HEIGHT;

  function boxUnder({ x, y }: Point) {
    const fromRoot = upward ? fullHeight - scrolled - y : scrolled + y;
    return boxAt(layout, hidden + Math.floor(fromRoot / BOX_HEIGHT), timeAt(x, shown, size.width));
  }
  const selected = layout.byId.get(props.selected ?? -1);
  const hovered = pointer && boxUnder(pointer.within);
  const canvas = useCanvas(size, (surface) =>
    drawFlame(surface, { ...props, layout, shown, selected, hovered, topOf: (depth) => rowTop(depth) - scrolled }),
  );
  useZoom(canvas, size.width, { whole: FULL_WIDTH, shown, onShow }, isZoomGesture);

  const firstDepth = Math.max(hidden, (layout.zoomed?.depth ?? 0) - ANCESTORS_IN_SIGHT);
  const home = upward ? rowTop(firstDepth) + BOX_HEIGHT - size.height : rowTop(firstDepth);
  useLayoutEffect(() => scroller.current?.scrollTo({ top: home }), [home]);
  const selectedTop = selected && size.height > 0 ? rowTop(selected.depth) : undefined;
  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box || selectedTop === undefined) return;
    box.scrollTop = scrollToShow(selectedTop, selectedTop + BOX_HEIGHT, box.scrollTop, box.clientHeight);
  }, [selectedTop]);

  function move(step: Step) {
    const next = selected ? neighbour(layout, selected, step) : layout.zoomed;
    if (next) onSelect(next.node);
  }
  function zoomTo(node: Node | undefined) {
    onShow(FULL_WIDTH);
    onZoom(node && node.parent >= 0 ? node : undefined);
  }
  function withBox(event: MouseEvent, act: (node: Node) => void) {
    const box = boxUnder(pointIn(event.currentTarget as Element, event));
    if (box) act(box.node);
  }
  const keys = {
    ArrowUp: () => move(upward ? "child" : "parent"),
    ArrowDown: () => move(upward ? "parent" : "child"),
    ArrowLeft: () => move("left"),
    ArrowRight: () => move("right"),
    Enter: () => zoomTo(selected?.node),
    Backspace: () => zoomTo(layout.zoomed?.parent?.node),
    Escape: () => zoomTo(undefined),
  };

  return (
    <div class="flame">
      <div ref={scroller} onScroll={(event) => setScrolled(event.currentTarget.scrollTop)}>
        <div style={{ height: `${fullHeight}px` }}>
          <canvas
            ref={canvas}
            tabIndex={0}
            aria-label={props.label}
            style={{ cursor: hovered ? "pointer" : "default" }}
            onKeyDown={(event) => handleKey(event, keys)}
            onClick={(event) => withBox(event, onSelect)}
            onDblClick={(event) => withBox(event, zoomTo)}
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
      {pointer && hovered && <Tooltip at={pointer.window}>{props.tooltip(hovered.node)}</Tooltip>}
    </div>
  );
}
