import type { FunctionComponent } from "preact";
import type { Info } from "../api/types";
import { liveMemoryOf } from "../state/moments";

export interface Tab {
  /** Its name in the URL. */
  readonly id: string;
  readonly title: string;
  /** The question that it answers. */
  readonly question: string;
  /** Without this, the tab is there for every file, and says how to record what is missing. */
  readonly suits?: (info: Info) => boolean;
  /** For the help: each input that is special to it, and what that does. */
  readonly controls?: readonly (readonly [input: string, effect: string])[];
  /** Reads the file with `useFile` and its settings with `usePlace`. */
  readonly View: FunctionComponent;
}

export function isAboutMemory(info: Info): boolean {
  return liveMemoryOf(info) !== undefined || info.snapshots.length > 0;
}

export function hasMoreThanTimeline(info: Info): boolean {
  return !info.timeline || isAboutMemory(info) || info.cpu !== undefined;
}
