/* What is compared with what. */
import type { Files, Info } from "../../api/types";
import { snapshotFor } from "../../state/moments";
import type { Settings } from "../../state/place";

/** In place of a moment: all that a file allocated. */
export const WHOLE_RUN = "all";

export interface Side {
  readonly file: number;
  readonly info: Info;
  readonly moment: string;
}

export interface Sides {
  readonly old: Side;
  readonly new: Side;
  readonly bySnapshot: boolean;
  /** Whether the files have what each kind of comparison needs. */
  readonly hasSamples: boolean;
  readonly hasSnapshots: boolean;
}

/** Of two files, their peaks. Of one, its second half, where start-up is over and what still grows is suspect. */
function defaultMoments(older: Info, newer: Info, bySnapshot: boolean): (string | undefined)[] {
  if (bySnapshot && older === newer) return [older.snapshots[0]?.moment, older.snapshots.at(-1)?.moment];
  if (bySnapshot) return [older, newer].map((info) => snapshotFor(info, undefined)?.moment);
  if (older !== newer) return ["peak", "peak"];
  return [`${Math.floor((older.allocations?.duration_us ?? 0) / 2)}us`, "end"];
}

export function sidesOf({ files }: Files, oldFile: number, settings: Settings): Sides | undefined {
  const chosenFile = Number(settings["new-file"]);
  const newFile = files[chosenFile] ? chosenFile : (oldFile + 1) % files.length;
  const [older, newer] = [files[oldFile]?.info, files[newFile]?.info];
  if (!older || !newer) return undefined;

  const hasSamples = Boolean(older.allocations && newer.allocations);
  const hasSnapshots = Math.min(older.snapshots.length, newer.snapshots.length) >= (older === newer ? 2 : 1);
  if (!hasSamples && !hasSnapshots) return undefined;
  const bySnapshot = hasSnapshots && (settings.view === "snapshots" || !hasSamples);
  const [from = "", to = ""] = defaultMoments(older, newer, bySnapshot);
  return {
    old: { file: oldFile, info: older, moment: settings.from ?? from },
    new: { file: newFile, info: newer, moment: settings.to ?? to },
    bySnapshot,
    hasSamples,
    hasSnapshots,
  };
}

export function queryOfSides(sides: Sides) {
  const momentOf = ({ moment }: Side) => (moment === WHOLE_RUN ? undefined : moment);
  return {
    file: sides.old.file || undefined,
    "new-file": sides.new.file === sides.old.file ? undefined : sides.new.file,
    from: momentOf(sides.old),
    to: momentOf(sides.new),
  };
}
