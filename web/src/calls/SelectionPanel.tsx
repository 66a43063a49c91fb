/* Says which samples the views below it count, and how much they come to. */
import type { ComponentChildren } from "preact";
import { useAnswer } from "../api/client";
import type { Total } from "../api/types";
import { formatCounted } from "../format/units";
import { amountOf, useMeasure } from "../state/measure";
import { usePlace } from "../state/navigation";
import { useSampleQuery } from "../state/query";
import { FilterButton, FilterChips, FilterForm } from "./FilterForm";

function Amount({ total }: { total: Total }) {
  const measure = useMeasure();
  const error = amountOf(measure, total, "total_error_");
  const samples = measure.key === "samples" ? "samples" : `from ${formatCounted(total.total_samples, "sample")}`;
  return (
    <>
      <b>{measure.format(amountOf(measure, total, "total_"))}</b>{" "}
      <span class="muted">
        {error > 0 && `± ${measure.format(error)} `}
        {total.exact && !measure.isCpu ? "exactly" : samples}
      </span>
    </>
  );
}

interface SelectionPanelProps {
  /** Controls at the start of its bar, and at the end. */
  before: ComponentChildren;
  after?: ComponentChildren;
  /** A time chart. */
  children?: ComponentChildren;
}

export function SelectionPanel({ before, after, children }: SelectionPanelProps) {
  const { filters } = usePlace().settings;
  const total = useAnswer("total", useSampleQuery()).answer;
  return (
    <section class="panel" aria-label="Selection">
      <header>
        {before}
        <output aria-label="Selected">{total && <Amount total={total} />}</output>
        <FilterChips />
        <span class="spacer" />
        {after}
        <FilterButton />
      </header>
      {children}
      {filters && <FilterForm />}
    </section>
  );
}
