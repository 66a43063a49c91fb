import type { FunctionComponent } from "preact";
import type { Info } from "../api/types";

export interface Tab {
  /** Its name in the URL. */
  readonly id: string;
  readonly title: string;
  /** The question that it answers. */
  readonly question: string;
  /** Without this, the tab is there for every file, and says how to record what is missing. */
  readonly suits?: (info: Info) => boolean;
  /** Reads the file with `useFile` and its settings with `usePlace`. */
  readonly View: FunctionComponent;
}

export function isAboutMemory(info: Info): boolean {
  return info.allocations !== undefined || info.snapshots.length > 0;
}

export function hasMoreThanTimeline(info: Info): boolean {
  return !info.timeline || isAboutMemory(info) || info.cpu !== undefined;
}
