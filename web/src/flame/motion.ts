import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Span } from "../time/span";
import { blend, FULL_WIDTH, type Layout, spanAfterZoom, type TreeNode } from "./layout";

const GLIDE_MS = 200;
const prefersStillness = matchMedia("(prefers-reduced-motion: reduce)");

/** The stretch of a flame graph that is on the screen. It glides to FULL_WIDTH whenever another node is zoomed. */
export function useGlide(layout: Layout<TreeNode>): [Span, (shown: Span) => void] {
  const [shown, setShown] = useState(FULL_WIDTH);
  const previous = useRef({ layout, shown });
  const zoomedId = layout.zoomed?.node.id ?? -1;

  useLayoutEffect(() => {
    const box = previous.current.layout.byId.get(zoomedId);
    if (!box || previous.current.layout === layout || prefersStillness.matches) return setShown(FULL_WIDTH);
    const start = spanAfterZoom(previous.current.shown, box);
    const began = performance.now();
    let frame = 0;
    function advance() {
      const remaining = 1 - (performance.now() - began) / GLIDE_MS;
      setShown(remaining > 0 ? blend(start, FULL_WIDTH, 1 - remaining ** 3) : FULL_WIDTH);
      if (remaining > 0) frame = requestAnimationFrame(advance);
    }
    advance();
    return () => cancelAnimationFrame(frame);
  }, [zoomedId]);

  useLayoutEffect(() => {
    previous.current = { layout, shown };
  });
  return [shown, setShown];
}
