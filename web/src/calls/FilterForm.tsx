import type { ComponentChildren } from "preact";
import { exported } from "../api/client";
import { formatBytes, formatDuration } from "../format/units";
import { useIsNative } from "../state/ChosenMemory";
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
import { nameOfProcess } from "../state/moments";
import { amend, usePlace } from "../state/navigation";
import { changeQuery, NO_FILTERS, useFilterSettings } from "../state/query";
import { Check, Chip, Menu, TextField } from "../ui/controls";
import { usePageKeys } from "../ui/keys";
import "./filters.css";

const MOST_DOMAINS = 4096;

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
  const highestDomain = useFile().info.allocations?.highest_domain ?? 0;
  const domains = Array.from({ length: Math.min(highestDomain + 1, MOST_DOMAINS) }, (_, number) => ({
    id: String(number),
    label: `Domain ${number}`,
  }));
  const isNative = useIsNative();
  const never = settings.collected === "never";
  return (
    <>
      <RangeField name="lifetime" label="Lifetime" examples={["10ms", "2s"]} />
      <RangeField name="size" label="Block size" examples={["1kB", "4MB"]} />
      {highestDomain > 0 && (
        <Field label="Domain">
          <Menu
            label="Domain"
            options={[{ id: "", label: "All domains" }, ...domains]}
            value={settings.domain ?? ""}
            onChange={(domain) => changeQuery({ domain })}
          />
        </Field>
      )}
      <Field label="Only">
        {(isNative ? [] : HEAPS).map(({ id, label }) => (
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

/** Of all the file's processes, also where the view is of one. */
function useProcesses() {
  const { session, index = 0 } = useFile();
  const { processes = [], snapshots = [] } = session.files[index]?.info ?? {};
  return processes.map((process) => {
    const parent = processes.findLast(({ pid }) => pid === process.parent_pid);
    const largest = snapshots.reduce(
      (most, snapshot) => (snapshot.process === process.selector ? Math.max(most, snapshot.total_bytes) : most),
      0,
    );
    const facts = [
      nameOfProcess(process),
      parent && `child of ${nameOfProcess(parent)}`,
      `from ${formatDuration(process.start_time_us)}`,
      largest > 0 && formatBytes(largest),
    ];
    return { id: process.selector, label: facts.filter(Boolean).join(", ") };
  });
}

export function ProcessChoice() {
  const { process = "" } = usePlace().settings;
  const options = useProcesses();
  if (options.length < 2 || exported) return null;
  return (
    <Menu
      label="Process"
      options={[{ id: "", label: "All processes" }, ...options]}
      value={process}
      onChange={(chosen) => changeQuery({ process: chosen })}
    />
  );
}

function CodeFields() {
  const { settings } = usePlace();
  const processes = useProcesses();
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
          <ProcessChoice />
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

export function FilterButton() {
  const { filters } = usePlace().settings;
  const toggleForm = () => amend({ filters: filters ? undefined : "open" });
  usePageKeys({ f: toggleForm });
  return (
    <button type="button" aria-expanded={Boolean(filters)} onClick={toggleForm}>
      Filters {filters ? "▴" : "▾"}
    </button>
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
