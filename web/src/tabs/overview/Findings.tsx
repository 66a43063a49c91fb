import { useAnswer } from "../../api/client";
import type { Finding } from "../../api/types";
import { linkToFunction } from "../../calls/links";
import { useFile } from "../../state/file";
import { linkToTab } from "../../state/navigation";
import { NO_FILTERS } from "../../state/query";
import { Answered } from "../../ui/Answered";

/** The tables below the chart have the rest. */
const TOPICS: readonly { kind: Finding["kind"]; label: string; most?: number }[] = [
  { kind: "holder", label: "Held by" },
  { kind: "growth", label: "Growing", most: 2 },
  { kind: "site", label: "At the peak", most: 1 },
  { kind: "churn", label: "Whole run" },
  { kind: "cpu", label: "CPU", most: 2 },
  { kind: "note", label: "Note" },
];

function nextStep({ kind, at, site, node }: Finding): readonly [label: string, link: string] | undefined {
  if (kind === "holder") return ["See the holders", linkToTab("heap", { snapshot: at, picked: node })];
  if (kind === "cpu") return ["See the flame graph", linkToTab("cpu", NO_FILTERS)];
  if (site !== undefined) return ["See its callers", linkToFunction(site, { ...NO_FILTERS, at })];
  return kind === "peak" ? ["See the flame graph", linkToTab("allocations", { ...NO_FILTERS, at })] : undefined;
}

function Sentence({ finding, linked }: { finding: Finding; linked: boolean }) {
  const step = linked && nextStep(finding);
  const pieces = finding.text.split(/(?<![±.\d])(\d[\d.]* (?:[kMGT]?B\b|m?s(?= of CPU)))/);
  return (
    <p>
      {pieces.map((piece, index) => (index % 2 === 1 ? <b key={index}>{piece}</b> : piece))}{" "}
      {step && <a href={step[1]}>{step[0]} →</a>}
    </p>
  );
}

function Summary({ findings }: { findings: readonly Finding[] }) {
  const peak = findings.find(({ kind }) => kind === "peak");
  const topics = TOPICS.map(({ kind, label, most }) => ({
    label,
    items: findings.filter((finding) => finding.kind === kind).slice(0, most),
  }));
  return (
    <>
      {peak && <Sentence finding={peak} linked />}
      <dl class="facts">
        {topics
          .filter(({ items }) => items.length > 0)
          .map(({ label, items }) => (
            <div key={label} data-topic={items[0]?.kind}>
              <dt>{label}</dt>
              <dd>
                {items.map((finding, index) => (
                  <Sentence
                    key={finding.text}
                    finding={finding}
                    linked={index === 0 || (finding.kind !== "cpu" && (finding.site ?? finding.node) !== undefined)}
                  />
                ))}
              </dd>
            </div>
          ))}
      </dl>
    </>
  );
}

export function Findings() {
  const overview = useAnswer("overview", { file: useFile().index });
  return (
    <section class="panel findings" aria-label="Summary">
      <Answered asked={overview}>{({ findings }) => <Summary findings={findings} />}</Answered>
    </section>
  );
}
