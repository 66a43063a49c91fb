import type { ComponentChildren } from "preact";
import { useFile } from "../state/file";
import {
  activeFilters,
  HEAPS,
  joinRange,
  type PatternFilter,
  splitRange,
  TIME_FILTERS,
  withPattern,
} from "../state/filters";
import { useMeasure } from "../state/measure";
import { usePlace } from "../state/navigation";
import { changeQuery, NO_FILTERS, useFilterSettings } from "../state/query";
import { Check, Chip, Menu, TextField } from "../ui/controls";
import "./filters.css";

const PATTERN_FIELDS: readonly (readonly [PatternFilter, string])[] = [
  ["focus", "Inside function"],
  ["ignore", "Outside function"],
  ["hide", "Hide function"],
];

function Field({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <div>
      <span class="muted">{label}</span>
      <span class="toolbar">{children}</span>
    </div>
  );
}

function RangeField({ name, label, examples }: { name: string; label: string; examples: readonly [string, string] }) {
  const [from, to] = splitRange(usePlace().settings[name]);
  const change = (start: string, end: string) => changeQuery({ [name]: joinRange(start, end) });
  return (
    <Field label={label}>
      <TextField
        label={`${label}: from`}
        example={`e.g. ${examples[0]}`}
        value={from}
        onChange={(text) => change(text, to)}
      />
      to
      <TextField
        label={`${label}: to`}
        example={`e.g. ${examples[1]}`}
        value={to}
        onChange={(text) => change(from, text)}
      />
    </Field>
  );
}

function BlockFields() {
  const { settings } = usePlace();
  const heaps = settings.heap?.split(",") ?? [];
  const toggled = (heap: string) => (heaps.includes(heap) ? heaps.filter((other) => other !== heap) : [...heaps, heap]);
  const never = settings.collected === "never";
  return (
    <>
      <RangeField name="lifetime" label="Lifetime" examples={["10ms", "2s"]} />
      <RangeField name="size" label="Block size" examples={["1kB", "4MB"]} />
      <Field label="Domain">
        <TextField
          label="Domain"
          example="e.g. 0"
          value={settings.domain ?? ""}
          onChange={(domain) => changeQuery({ domain })}
        />
      </Field>
      <Field label="Only">
        {HEAPS.map(({ id, label }) => (
          <Check
            key={id}
            label={label}
            checked={heaps.includes(id)}
            onToggle={() => changeQuery({ heap: toggled(id).join(",") })}
          />
        ))}
        <Check
          label="Never collected"
          checked={never}
          onToggle={() => changeQuery({ collected: never ? undefined : "never" })}
        />
      </Field>
    </>
  );
}

function CodeFields() {
  const { settings } = usePlace();
  const { processes } = useFile().info;
  const options = processes.map(({ pid, executable }) => ({ id: String(pid), label: `${pid} ${executable ?? ""}` }));
  return (
    <>
      {PATTERN_FIELDS.map(([name, label]) => (
        <Field key={name} label={label}>
          <TextField
            label={label}
            example="a name or a pattern"
            value=""
            onChange={(pattern) => pattern && changeQuery(withPattern(settings, name, pattern))}
          />
        </Field>
      ))}
      {processes.length > 1 && (
        <Field label="Process">
          <Menu
            label="Process"
            options={[{ id: "", label: "All processes" }, ...options]}
            value={settings.process ?? ""}
            onChange={(process) => changeQuery({ process })}
          />
        </Field>
      )}
    </>
  );
}

export function FilterForm() {
  const { isCpu, filters } = useMeasure();
  const ranges = [...TIME_FILTERS, { id: "during", label: "Ran" }].filter(({ id }) => filters.includes(id));
  return (
    <fieldset class="filter-form" aria-label="Filters">
      {ranges.length > 0 && (
        <div>
          {ranges.map(({ id, label }) => (
            <RangeField key={id} name={id} label={label} examples={["250ms", isCpu ? "2s" : "peak"]} />
          ))}
        </div>
      )}
      {filters.includes("size") && (
        <div>
          <BlockFields />
        </div>
      )}
      <div>
        <CodeFields />
      </div>
    </fieldset>
  );
}

/** The filters in force. */
export function FilterChips() {
  const filters = activeFilters(useFilterSettings());
  return (
    <>
      {filters.map(({ text, removal }) => (
        <Chip key={text} onRemove={() => changeQuery(removal)}>
          {text}
        </Chip>
      ))}
      {filters.length > 1 && (
        <button type="button" class="plain muted" onClick={() => changeQuery(NO_FILTERS)}>
          Remove all
        </button>
      )}
    </>
  );
}
