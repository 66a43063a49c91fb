/* Which allocations the page counts: a moment and filters, which follow the user from tab to tab. */
import type { AllocationQuery } from "../api/types";
import { useFile } from "./file";
import { FILTERS, filtersOf } from "./filters";
import { go, keepAcrossTabs, usePlace } from "./navigation";
import { type Changes, without } from "./place";

keepAcrossTabs(["at", ...FILTERS]);

export const NO_FILTERS = without(FILTERS);

/** A node that was zoomed or selected may not be in the tree of another query. */
export const NO_NODES = without(["node", "picked", "caller-node", "caller-picked"]);

export function changeQuery(changes: Changes): void {
  go({ ...changes, ...NO_NODES });
}

export function useAllocationQuery(): AllocationQuery {
  const { settings } = usePlace();
  return { file: useFile().index, at: settings.at, ...filtersOf(settings) };
}
