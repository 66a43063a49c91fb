import { useEffect, useState } from "preact/hooks";
import { type Changes, formatPlace, type Place, parsePlace, pick, withChanges } from "./place";

const listeners = new Set<() => void>();
const lastingSettings: string[] = [];

const RETRY_MS = 1000;

/** Ahead of the URL while the browser refuses to change that, as it does when a key is held down for long. */
let fragment = location.hash;
let retry = 0;

function moveTo(link: string): void {
  fragment = link;
  for (const listener of listeners) listener();
}

function record(change: "pushState" | "replaceState"): void {
  clearTimeout(retry);
  try {
    history[change](null, "", fragment);
  } catch {
    // Some browsers refuse with an exception and others in silence; the check below sees both.
  }
  if (location.hash !== fragment) retry = window.setTimeout(() => record(change), RETRY_MS);
}

addEventListener("hashchange", () => moveTo(location.hash));

export function currentPlace(): Place {
  return parsePlace(fragment);
}

/** Renders the component again whenever the place changes. */
export function usePlace(): Place {
  const [, setFragment] = useState(fragment);
  useEffect(() => {
    const listener = () => setFragment(fragment);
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
  if (link === fragment) return;
  moveTo(link);
  record("pushState");
}

/** A step that the back button undoes. */
export function go(changes: Changes): void {
  follow(linkHere(changes));
}

/** A small change, such as a keystroke or a turn of the wheel, that is not worth a step in the history. */
export function amend(changes: Changes): void {
  moveTo(linkHere(changes));
  record("replaceState");
}
