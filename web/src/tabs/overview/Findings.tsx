import { useAnswer } from "../../api/client";
import type { Finding, Info } from "../../api/types";
import { linkToFunction } from "../../calls/links";
import { formatBytes, formatCounted, formatDuration } from "../../format/units";
import { useFile } from "../../state/file";
import { bytesOfSamples, snapshotFor } from "../../state/moments";
import { linkToTab } from "../../state/navigation";
import { NO_FILTERS } from "../../state/query";
import { Answered } from "../../ui/Answered";

function Figure({ label, value, note }: { label: string; value: string; note: string }) {
  return (
    <div>
      <dt>{label}</dt>
      <dd>
        <b>{value}</b> {note}
      </dd>
    </div>
  );
}

function Figures({ info }: { info: Info }) {
  const { allocations } = info;
  const snapshot = snapshotFor(info, undefined);
  const bytes = (samples: number) => formatBytes(bytesOfSamples(info, samples));
  return (
    <dl class="key-figures">
      {allocations && (
        <>
          <Figure
            label="Live at the peak"
            value={bytes(allocations.peak_live_samples)}
            note={`at ${formatDuration(allocations.peak_time_us)}`}
          />
          <Figure
            label="Live at the end"
            value={bytes(allocations.live_samples_at_end)}
            note={`at ${formatDuration(allocations.duration_us)}`}
          />
          <Figure
            label="Allocated in all"
            value={bytes(allocations.total_samples)}
            note={formatCounted(allocations.total_samples, "sample")}
          />
        </>
      )}
      {snapshot && (
        <Figure
          label="Largest snapshot"
          value={formatBytes(snapshot.total_bytes)}
          note={formatCounted(snapshot.total_blocks, "block")}
        />
      )}
    </dl>
  );
}

function nextStep({ kind, at, site, node }: Finding): readonly [label: string, link: string] | undefined {
  if (node !== undefined) return ["See what it holds", linkToTab("heap", { snapshot: at, picked: node })];
  if (site !== undefined) return ["See its callers", linkToFunction(site, { ...NO_FILTERS, at })];
  return kind === "peak" && at ? ["See the flame graph", linkToTab("allocations", { ...NO_FILTERS, at })] : undefined;
}

function Sentence({ finding }: { finding: Finding }) {
  const step = nextStep(finding);
  return (
    <li>
      {finding.text} {step && <a href={step[1]}>{step[0]} →</a>}
    </li>
  );
}

export function Findings() {
  const { index, info } = useFile();
  const overview = useAnswer("overview", { file: index });
  return (
    <section class="panel findings" aria-label="Summary">
      <Answered asked={overview}>
        {({ findings }) => (
          <ul>
            {findings.map((finding) => (
              <Sentence key={finding.text} finding={finding} />
            ))}
          </ul>
        )}
      </Answered>
      <Figures info={info} />
    </section>
  );
}
