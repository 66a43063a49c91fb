import { exactPattern } from "../format/names";
import { useIsNative } from "../state/ChosenMemory";
import { useFile } from "../state/file";
import { type PatternFilter, withPattern } from "../state/filters";
import { useMeasure } from "../state/measure";
import { linkHere, usePlace } from "../state/navigation";
import { NO_NODES } from "../state/query";
import { linkToFunction, linkToHolders, linkToSource } from "./links";

const FILTER_ACTIONS: readonly (readonly [PatternFilter, string, string])[] = [
  ["focus", "Focus", "Count only the stacks that go through this function"],
  ["ignore", "Ignore", "Leave out the stacks that go through this function"],
  ["hide", "Hide", "Take this function out of the stacks, and charge its caller"],
];

export function HoldersLink({ name }: { name: string }) {
  const link = linkToHolders(useFile().info, name);
  return link ? (
    <a class="button primary" href={link} title="The paths from roots to the blocks that it allocated">
      Who holds it?
    </a>
  ) : null;
}

export function SourceLink({ file, line }: { file: string | undefined; line: number | undefined }) {
  const measure = useMeasure();
  return file ? (
    <a class="button" href={linkToSource(file, line, measure)} title={file}>
      Source
    </a>
  ) : null;
}

interface FunctionActionsProps {
  name: string;
  file?: string | undefined;
  line?: number | undefined;
  /** Its callers and callees are already shown. */
  inMiddle?: boolean;
  /** For a view that the filters do not apply to. */
  withoutFilters?: boolean | undefined;
}

/** All that one can do with a selected function. */
export function FunctionActions({ name, file, line, inMiddle, withoutFilters }: FunctionActionsProps) {
  const { settings } = usePlace();
  const measure = useMeasure();
  const isNative = useIsNative();
  return (
    <span class="toolbar">
      {!inMiddle && (
        <a class="button" href={linkToFunction(name, {}, measure)}>
          Callers and callees
        </a>
      )}
      <SourceLink file={file} line={line} />
      {!withoutFilters &&
        FILTER_ACTIONS.map(([filter, label, hint]) => (
          <a
            key={filter}
            class="button"
            title={hint}
            href={linkHere({ ...withPattern(settings, filter, exactPattern(name)), ...NO_NODES })}
          >
            {label}
          </a>
        ))}
      {!measure.isCpu && !isNative && <HoldersLink name={name} />}
    </span>
  );
}
