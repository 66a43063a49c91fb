import { useEffect, useState } from "preact/hooks";
import { type Changes, formatPlace, type Place, parsePlace, pick, withChanges } from "./place";

const listeners = new Set<() => void>();
const lastingSettings: string[] = [];

function notify(): void {
  for (const listener of listeners) listener();
}

addEventListener("hashchange", notify);

export function currentPlace(): Place {
  return parsePlace(location.hash);
}

/** Renders the component again whenever the place changes. */
export function usePlace(): Place {
  const [, setFragment] = useState(location.hash);
  useEffect(() => {
    const listener = () => setFragment(location.hash);
    listeners.add(listener);
    listener();
    return () => listeners.delete(listener);
  }, []);
  return currentPlace();
}

/** Declares settings that follow the user from tab to tab. All others belong to one tab. */
export function keepAcrossTabs(names: readonly string[]): void {
  lastingSettings.push(...names);
}

export function linkHere(changes: Changes): string {
  return formatPlace(withChanges(currentPlace(), changes));
}

export function linkToTab(tab: string, changes: Changes = {}): string {
  return formatPlace(withChanges({ tab, settings: pick(currentPlace().settings, lastingSettings) }, changes));
}

export function follow(link: string): void {
  if (link === location.hash) return;
  history.pushState(null, "", link);
  notify();
}

/** A step that the back button undoes. */
export function go(changes: Changes): void {
  follow(linkHere(changes));
}

/** A small change, such as a keystroke or a turn of the wheel, that is not worth a step in the history. */
export function amend(changes: Changes): void {
  history.replaceState(null, "", linkHere(changes));
  notify();
}
