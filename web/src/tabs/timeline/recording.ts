import type { Info, Outline } from "../../api/types";
import { formatDuration } from "../../format/units";
import { go } from "../../state/navigation";
import { type Settings, wholeNumber } from "../../state/place";

/** A file on the axis. */
export interface Recording {
  /** As a query gives it: undefined for the first. */
  readonly file: number | undefined;
  readonly name: string;
  readonly info: Info;
  readonly outline: Outline;
  /** Of its start, in microseconds. */
  readonly offset: number;
}

/** Settings that each file has for itself have its number after them, but for the first. */
export function ownSetting(name: string, { file }: Recording): string {
  return `${name}${file ?? ""}`;
}

export function selectedTask(settings: Settings, { file }: Recording): number | undefined {
  return wholeNumber(settings["task-file"]) === file ? wholeNumber(settings.task) : undefined;
}

export function selectTask({ file }: Recording, task: number | undefined): void {
  go({ task, "task-file": task === undefined ? undefined : file, range: undefined });
}

export function formatNanoseconds(nanoseconds: number): string {
  return formatDuration(nanoseconds / 1000);
}

export function baseName(path: string): string {
  return path.split(/[\\/]/).at(-1) ?? path;
}
