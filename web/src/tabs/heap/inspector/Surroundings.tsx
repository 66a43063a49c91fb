/* Beside a value's entries: what it is, how its entries' sizes are spread, and who points at it. */
import type { Inspection } from "../../../api/types";
import { formatBytes, formatCount, formatCounted, withoutTrailingZeros } from "../../../format/units";
import { linkHere } from "../../../state/navigation";
import { ShareBar } from "../../../table/cells";
import { CodeName, Facts } from "../../../ui/layout";
import { describeOutside } from "../OutsideView";
import { SiteName } from "../Path";
import { BlockLink } from "./Entries";

const LEAST_ENTRIES_FOR_SIZES = 10;

function Sizes({ histogram, all_entries }: Inspection) {
  return (
    <>
      <h3>Sizes of its entries</h3>
      <ul class="entry-sizes" aria-label="Sizes">
        {histogram.map(({ from_bytes, below_bytes, count, bytes }) => (
          <li key={from_bytes}>
            <span>{from_bytes === 0 ? "nothing" : `under ${withoutTrailingZeros(formatBytes(below_bytes))}`}</span>
            <span class="muted">× {formatCount(count)}</span>
            <ShareBar part={bytes} whole={all_entries.bytes} text={formatBytes(bytes)} />
          </li>
        ))}
      </ul>
    </>
  );
}

function Shared({ shared }: Inspection) {
  return (
    <>
      <h3>The most of what its parts share</h3>
      <ul class="referrers" aria-label="Shared">
        {shared.map(({ id, bytes, what, inferred }) => (
          <li key={id}>
            <BlockLink id={id} /> <b>{formatBytes(bytes)}</b> {what}
            {inferred && " (inferred)"}
          </li>
        ))}
      </ul>
    </>
  );
}

function Referrers({ referrers, referrer_count, owner: ownOwner }: Inspection) {
  return (
    <>
      <h3>Pointed at by</h3>
      <ul class="referrers" aria-label="Referrers">
        {referrers.map(({ id, name, field, weak, owner }) => (
          <li key={`${id} ${weak}`}>
            <BlockLink id={id} /> <span class="code">{name}</span>
            <span class="muted">
              {field && `, in ${field}`}
              {owner && owner !== ownOwner && `, of ${owner}`}
              {weak && ", weakly"}
            </span>
          </li>
        ))}
      </ul>
      {referrer_count > referrers.length && (
        <p class="hint">And {formatCounted(referrer_count - referrers.length, "other")}.</p>
      )}
    </>
  );
}

export function Surroundings({ inspection }: { inspection: Inspection }) {
  const { kind, id, type, what, inferred, value, owner, site, bytes, count, entries_are, all_entries } = inspection;
  const isCollection = entries_are !== "fields" && entries_are !== "variables";
  const ownerLink = owner && (
    <a href={linkHere({ view: undefined, owner: `owner:${owner}`, value: undefined, picked: undefined })}>
      <CodeName name={owner} />
    </a>
  );
  return (
    <div class="panel-body inspected">
      {value && (
        <output class="code printed" aria-label="Value">
          {value}
        </output>
      )}
      <Facts
        items={[
          ["Block", id !== null && `@${id}`],
          [kind === "roots" ? "Frames" : "Blocks", id === null && formatCount(count)],
          [kind === "blocks" ? "They take" : "Retains", formatBytes(bytes)],
          ["Outside", inspection.outside_kinds.length > 0 && inspection.outside_kinds.map(describeOutside).join("; ")],
          ["Type", type !== null && `${type}${inferred ? " (inferred)" : ""}`],
          ["What", what !== type && what !== null && what],
          ["Owner", ownerLink ?? false],
          ["Site", kind === "block" && (site ? <SiteName site={site} /> : "unknown, as it was not sampled")],
        ]}
      />
      {inspection.sampled && <p class="hint">Only the blocks that were sampled are known to be from this site.</p>}
      {!inspection.has_contents && (
        <p class="hint">
          To see keys and values, record with <code>--contents</code>.
        </p>
      )}
      {inspection.shared.length > 0 && <Shared {...inspection} />}
      {inspection.referrer_count > 0 && <Referrers {...inspection} />}
      {isCollection && all_entries.count >= LEAST_ENTRIES_FOR_SIZES && <Sizes {...inspection} />}
    </div>
  );
}
