import type { Fates, Lifetimes } from "../../api/types";
import { formatBytes, formatDuration, share, withoutTrailingZeros } from "../../format/units";
import { linkHere } from "../../state/navigation";
import { spellSpan } from "../../time/shown";
import { bytesOfFates, FATES } from "./fates";

/** One bar for each fate, end to end; the styles decide in which direction. */
export function FateBar({ fates }: { fates: Fates }) {
  return FATES.map(({ key, colour }) => (
    <span
      key={key}
      class="fate"
      style={{ flexGrow: share(fates[key], bytesOfFates(fates)), background: `var(${colour})` }}
    />
  ));
}

const shortDuration = (time: number) => withoutTrailingZeros(formatDuration(time));

export function Histogram({ buckets }: Pick<Lifetimes, "buckets">) {
  const highest = Math.max(...buckets.map(bytesOfFates));
  return (
    <ol class="histogram">
      {buckets.map((bucket) => {
        const bytes = bytesOfFates(bucket);
        const span = `Lived from ${shortDuration(bucket.from_us)} to ${shortDuration(bucket.to_us)}`;
        const parts = FATES.map(({ key, label }) => `${label}: ${formatBytes(bucket[key])}`);
        const lifetime = spellSpan({ from: bucket.from_us, to: bucket.to_us - 0.001 });
        const isCollected = bytes > bucket.never_collected;
        return (
          <li key={bucket.from_us}>
            <a href={linkHere(isCollected ? { lifetime } : { collected: "never" })} title={[span, ...parts].join("\n")}>
              {bytes > 0 && formatBytes(bytes)}
              <span
                class="fates"
                style={{ height: `${80 * share(bytes, highest)}%`, minHeight: bytes > 0 ? "1px" : 0 }}
              >
                <FateBar fates={bucket} />
              </span>
            </a>
            <span>{shortDuration(bucket.from_us)}</span>
          </li>
        );
      })}
    </ol>
  );
}
