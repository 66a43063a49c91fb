/* Links to what the other views say about a function. */
import type { Info } from "../api/types";
import { exactPattern } from "../format/names";
import { BYTES, type Measure } from "../state/measure";
import { snapshotFor } from "../state/moments";
import { currentPlace, linkToTab } from "../state/navigation";
import { type Changes, withChanges } from "../state/place";

export function linkToFunction(name: string, changes: Changes = {}, { tab }: Measure = BYTES): string {
  return linkToTab(tab, { view: "function", function: name, ...changes });
}

export function linkToSource(file: string, line: number | undefined, { tab }: Measure): string {
  return linkToTab(tab, { view: "source", source: file, line: line || undefined });
}

/** Undefined if the file has no snapshot. */
export function linkToHolders(info: Info, name: string, changes: Changes = {}): string | undefined {
  const { settings } = withChanges(currentPlace(), "at" in changes ? { ...changes, snapshot: undefined } : changes);
  const snapshot = snapshotFor(info, settings.to ?? settings.snapshot ?? settings.at);
  return (
    snapshot && linkToTab("heap", { ...changes, view: "why", snapshot: snapshot.moment, pattern: exactPattern(name) })
  );
}
