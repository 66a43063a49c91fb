import { formatChange, formatShare, share } from "../format/units";

function percent(part: number, whole: number): string {
  return `${100 * Math.min(1, Math.max(0, share(part, whole)))}%`;
}

export function ShareBar({ part, whole, text }: { part: number; whole: number; text?: string | undefined }) {
  return (
    <>
      <span class="bar">
        <span style={{ width: percent(part, whole) }} />
      </span>
      <span class="share">{text ?? formatShare(part, whole)}</span>
    </>
  );
}

function direction(change: number): string {
  if (change === 0) return "muted";
  return change > 0 ? "growth" : "shrinkage";
}

export function Change({ change, format }: { change: number; format(amount: number): string }) {
  return <span class={direction(change)}>{formatChange(change, format)}</span>;
}

/** Grows to the right of its middle and shrinks to the left. */
export function ChangeBar({ change, largest }: { change: number; largest: number }) {
  return (
    <span class={`change-bar ${direction(change)}`}>
      <span style={{ width: percent(Math.abs(change), 2 * largest) }} />
    </span>
  );
}
