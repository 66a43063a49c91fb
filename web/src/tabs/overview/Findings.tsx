import { useAnswer } from "../../api/client";
import type { Finding } from "../../api/types";
import { linkToFunction } from "../../calls/links";
import { useFile } from "../../state/file";
import { snapshotFor } from "../../state/moments";
import { linkToTab } from "../../state/navigation";
import { NO_FILTERS } from "../../state/query";
import { Answered } from "../../ui/Answered";
import { FirstScreen, useExplanation } from "./Explanation";
import { Sentence, type Step } from "./Sentence";

/** The tables below the chart have the rest. */
const TOPICS: readonly { kind: Finding["kind"]; label: string; most?: number }[] = [
  { kind: "growth", label: "Growing", most: 2 },
  { kind: "site", label: "At the peak", most: 1 },
  { kind: "churn", label: "Whole run" },
  { kind: "cpu", label: "CPU", most: 2 },
  { kind: "note", label: "Note" },
];

function nextStep({ kind, at, site }: Finding): Step | undefined {
  if (kind === "cpu") return ["See the flame graph", linkToTab("cpu", NO_FILTERS)];
  if (site !== undefined) return ["See its callers", linkToFunction(site, { ...NO_FILTERS, at })];
  return kind === "peak" ? ["See the flame graph", linkToTab("allocations", { ...NO_FILTERS, at })] : undefined;
}

function Summary({ findings }: { findings: readonly Finding[] }) {
  const peak = findings.find(({ kind }) => kind === "peak");
  const topics = TOPICS.map(({ kind, label, most }) => ({
    label,
    items: findings.filter((finding) => finding.kind === kind).slice(0, most),
  }));
  return (
    <>
      {peak && <Sentence text={peak.text} step={nextStep(peak)} />}
      <dl class="facts">
        {topics
          .filter(({ items }) => items.length > 0)
          .map(({ label, items }) => (
            <div key={label} data-topic={items[0]?.kind}>
              <dt>{label}</dt>
              <dd>
                {items.map((finding, index) => (
                  <Sentence
                    key={index}
                    text={finding.text}
                    step={index === 0 || (finding.kind !== "cpu" && finding.site) ? nextStep(finding) : undefined}
                  />
                ))}
              </dd>
            </div>
          ))}
      </dl>
    </>
  );
}

/** A snapshot says what the peak was. The samples' own idea of it counts garbage, and is then left to the chart. */
export function Findings() {
  const { index, info } = useFile();
  const snapshot = snapshotFor(info, "peak");
  const explanation = useExplanation(snapshot);
  const overview = useAnswer("overview", { file: index, "no-holders": snapshot && 1 });
  const isDamaged = explanation.answer?.owners.length === 0;
  const isShown = ({ kind }: Finding) => !snapshot || isDamaged || !["peak", "site", "holder"].includes(kind);
  return (
    <section class="panel findings" aria-label="Summary">
      {snapshot && !isDamaged && (
        <Answered asked={explanation}>{(answer) => <FirstScreen explanation={answer} snapshot={snapshot} />}</Answered>
      )}
      <Answered asked={overview}>{({ findings }) => <Summary findings={findings.filter(isShown)} />}</Answered>
    </section>
  );
}
