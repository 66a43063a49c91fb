/* The part of the run that time charts show. Every tab shares it, so that they stay on one axis. */
import { useEffect, useMemo, useState } from "preact/hooks";
import { parseTime, spellTime } from "../format/units";
import { amend, keepAcrossTabs, usePlace } from "../state/navigation";
import { fitWithin, lengthOf, type Span } from "./span";

const SETTLING_MS = 120;

keepAcrossTabs(["zoom", "clock"]);

/** As the commands take a range: "1.5s..2s". */
export function spellSpan({ from, to }: Span): string {
  return `${spellTime(from)}..${spellTime(to)}`;
}

export function parseSpan(text: string | undefined): Span | undefined {
  const [from, to] = text?.split("..").map(parseTime) ?? [];
  return from === undefined || to === undefined ? undefined : { from, to };
}

/** `shown` follows a gesture at once, for drawing. `settled` is in the URL, and is the one to ask the server about. */
export function useShownSpan(duration: number) {
  const { zoom } = usePlace().settings;
  const whole = useMemo(() => ({ from: 0, to: Math.max(1, duration) }), [duration]);
  const settled = useMemo(() => fitWithin(parseSpan(zoom) ?? whole, whole), [zoom, whole]);
  const [moving, onShow] = useState<Span>();

  useEffect(() => {
    if (!moving) return;
    const timer = setTimeout(() => {
      amend({ zoom: lengthOf(moving) < lengthOf(whole) ? spellSpan(moving) : undefined });
      onShow(undefined);
    }, SETTLING_MS);
    return () => clearTimeout(timer);
  }, [moving, whole]);

  return { whole, shown: moving ?? settled, settled, onShow };
}

export type Axis = ReturnType<typeof useShownSpan>;

/** The part of a query that says which span is shown. */
export function queryOfAxis({ settled, whole }: Axis): { from?: string; to?: string } {
  return lengthOf(settled) < lengthOf(whole) ? { from: spellTime(settled.from), to: spellTime(settled.to) } : {};
}
