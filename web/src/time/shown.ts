/* The part of the run that time charts show. Every tab shares it, so that they stay on one axis. */
import { useEffect, useMemo, useState } from "preact/hooks";
import { parseTime, spellTime } from "../format/units";
import { useFile } from "../state/file";
import { amend, keepAcrossTabs, usePlace } from "../state/navigation";
import { offsetsOf } from "./clocks";
import { fitWithin, lengthOf, type Span } from "./span";

const SETTLING_MS = 120;

keepAcrossTabs(["zoom", "clock", "align"]);

/** As the commands take a range: "1.5s..2s". */
export function spellSpan({ from, to }: Span): string {
  return `${spellTime(from)}..${spellTime(to)}`;
}

export function parseSpan(text: string | undefined): Span | undefined {
  const [from, to] = text?.split("..").map(parseTime) ?? [];
  return from === undefined || to === undefined ? undefined : { from, to };
}

/** Where each file's start lies on the axis that the timelines share, in microseconds. The URL's times are on that. */
export function useFileOffsets(): number[] {
  const { align } = usePlace().settings;
  return offsetsOf(
    useFile().session.files.map(({ info }) => (info.timeline && !align ? info.start_unix_us : undefined)),
  );
}

function shifted({ from, to }: Span, by: number): Span {
  return { from: from + by, to: to + by };
}

/** In the shown file's own time, unless `isShared`. `shown` follows a gesture at once, for drawing. `settled` is in the URL, and is the one to ask the server about. */
export function useShownSpan(duration: number, isShared = false) {
  const { zoom } = usePlace().settings;
  const ownOffset = useFileOffsets()[useFile().index ?? 0] ?? 0;
  const offset = isShared ? 0 : ownOffset;
  const whole = useMemo(() => ({ from: 0, to: Math.max(1, duration) }), [duration]);
  const settled = useMemo(() => {
    const span = parseSpan(zoom);
    return span ? fitWithin(shifted(span, -offset), whole) : whole;
  }, [zoom, whole, offset]);
  const [moving, onShow] = useState<Span>();

  useEffect(() => {
    if (!moving) return;
    const timer = setTimeout(() => {
      amend({ zoom: lengthOf(moving) < lengthOf(whole) ? spellSpan(shifted(moving, offset)) : undefined });
      onShow(undefined);
    }, SETTLING_MS);
    return () => clearTimeout(timer);
  }, [moving, whole, offset]);

  return { whole, shown: moving ?? settled, settled, onShow };
}

export type Axis = ReturnType<typeof useShownSpan>;

/** The part of a query that says which span is shown. */
export function queryOfAxis({ settled, whole }: Axis): { from?: string; to?: string } {
  return lengthOf(settled) < lengthOf(whole) ? { from: spellTime(settled.from), to: spellTime(settled.to) } : {};
}
