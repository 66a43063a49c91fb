import type { Fates, Lifetimes } from "../../api/types";
import { formatBytes, formatDuration, parseTime, share, withoutTrailingZeros } from "../../format/units";
import { splitRange } from "../../state/filters";
import { linkHere, usePlace } from "../../state/navigation";
import { spellSpan } from "../../time/shown";
import type { Span } from "../../time/span";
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

/** The range, within the one that a filter already has. */
function within(filter: string | undefined, { from, to }: Span): string {
  const [least, most] = splitRange(filter).map(parseTime);
  return spellSpan({ from: Math.max(from, least ?? 0), to: Math.min(to, most ?? to) });
}

const NANOSECOND = 0.001;
const NO_FATES: Fates = { died_young: 0, died_old: 0, never_collected: 0 };

/** What was collected and what never was take different filters, so each part of a bar is a link of its own. */
export function Histogram({ buckets, end_us }: Pick<Lifetimes, "buckets" | "end_us">) {
  const { settings } = usePlace();
  const highest = Math.max(...buckets.map(bytesOfFates));
  return (
    <ol class="histogram">
      {buckets.map(({ from_us, to_us, never_collected, ...collected }) => {
        const span = `from ${shortDuration(from_us)} to ${shortDuration(to_us)}`;
        const born = { from: end_us - to_us + NANOSECOND, to: from_us > 0 ? end_us - from_us : end_us + 1 };
        const parts = [
          {
            fates: { ...NO_FATES, never_collected },
            title: `Never collected, and ${span} old at the end`,
            link: linkHere({ collected: "never", allocated: within(settings.allocated, born) }),
          },
          {
            fates: { ...NO_FATES, ...collected },
            title: `Collected after ${span.slice("from ".length)}`,
            link: linkHere({ lifetime: within(settings.lifetime, { from: from_us, to: to_us - NANOSECOND }) }),
          },
        ].filter(({ fates }) => bytesOfFates(fates) > 0);
        return (
          <li key={from_us}>
            <div>
              {parts.map(({ fates, title, link }) => (
                <a key={title} href={link} title={title}>
                  {formatBytes(bytesOfFates(fates))}
                  <span class="fates" style={{ height: `${Math.max(1, 86 * share(bytesOfFates(fates), highest))}px` }}>
                    <FateBar fates={fates} />
                  </span>
                </a>
              ))}
            </div>
            <span>{shortDuration(from_us)}</span>
          </li>
        );
      })}
    </ol>
  );
}
