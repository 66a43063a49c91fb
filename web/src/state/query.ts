/* Which samples the page counts: a moment and filters, which follow the user from tab to tab. */
import type { SampleQuery } from "../api/types";
import { useFile } from "./file";
import { FILTERS, filtersOf } from "./filters";
import { useMeasure } from "./measure";
import { go, keepAcrossTabs, usePlace } from "./navigation";
import { type Changes, pick, type Settings, without } from "./place";

keepAcrossTabs(["at", "snapshot", ...FILTERS]);

export const NO_FILTERS = without(FILTERS);

/** A node that was zoomed or selected may not be in the tree of another query. */
export const NO_NODES = without(["node", "picked", "caller-node", "caller-picked"]);

export function changeQuery(changes: Changes): void {
  // Moments are numbered within the chosen process, and a snapshot follows a new moment.
  const stale = "process" in changes ? ["at", "snapshot"] : "at" in changes ? ["snapshot"] : [];
  go({ ...without(stale), ...changes, ...NO_NODES });
}

/** The settings of the filters that apply to what the view measures. */
export function useFilterSettings(): Settings {
  return pick(usePlace().settings, useMeasure().filters);
}

export function useSampleQuery(): SampleQuery {
  const { at } = usePlace().settings;
  return { file: useFile().index, ...(useMeasure().isCpu ? { cpu: 1 } : { at }), ...filtersOf(useFilterSettings()) };
}
