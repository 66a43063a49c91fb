import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Point } from "./canvas";

const GAP = 14;

/** After the pointer if there is room, else before it. */
function beside(pointer: number, size: number, room: number): number {
  return pointer + GAP + size <= room ? pointer + GAP : Math.max(0, pointer - GAP - size);
}

/** `at` is the pointer's position in the window. */
export function Tooltip({ at, children }: { at: Point; children: ComponentChildren }) {
  const reference = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const box = reference.current;
    if (!box) return;
    box.style.left = `${beside(at.x, box.offsetWidth, document.documentElement.clientWidth)}px`;
    box.style.top = `${beside(at.y, box.offsetHeight, innerHeight)}px`;
  });
  return (
    <div class="tooltip" role="tooltip" ref={reference}>
      {children}
    </div>
  );
}
