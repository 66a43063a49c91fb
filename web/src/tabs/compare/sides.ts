/* What is compared with what. */
import type { Files, Info } from "../../api/types";
import { liveMemoryOf, type Snapshot, snapshotFor } from "../../state/moments";
import type { Settings } from "../../state/place";

/** In place of a moment: the whole run. */
export const WHOLE_RUN = "all";

export interface Side {
  readonly file: number;
  readonly info: Info;
  /** For CPU time, a range. */
  readonly moment: string;
}

export type Kind = "allocations" | "snapshots" | "cpu";

export interface Sides {
  readonly old: Side;
  readonly new: Side;
  readonly kind: Kind;
  /** Those that both files have the data for. */
  readonly kinds: readonly Kind[];
}

/** The snapshots of the process that has most: one of a child says nothing of its parent's growth. */
function longestSeries({ snapshots }: Info): Snapshot[] {
  const byProcess = new Map<string, Snapshot[]>();
  for (const snapshot of snapshots)
    byProcess.get(snapshot.process)?.push(snapshot) ?? byProcess.set(snapshot.process, [snapshot]);
  return [...byProcess.values()].reduce((most, series) => (series.length > most.length ? series : most), []);
}

/** Of two files, their peaks, or all of their CPU time. Of one, its halves: in the second, start-up is over, and what
 * still grows is suspect. */
function defaultMoments(older: Info, newer: Info, kind: Kind): (string | undefined)[] {
  const half = Math.floor(((kind === "cpu" ? older.cpu : liveMemoryOf(older))?.duration_us ?? 0) / 2);
  if (kind === "cpu") return older === newer ? [`..${half}us`, `${half + 1}us..`] : [WHOLE_RUN, WHOLE_RUN];
  if (kind === "allocations") return older === newer ? [`${half}us`, "end"] : ["peak", "peak"];
  if (older === newer) return [longestSeries(older)[0]?.moment, longestSeries(older).at(-1)?.moment];
  return [older, newer].map((info) => snapshotFor(info, undefined)?.moment);
}

function kindsOf(older: Info, newer: Info): Kind[] {
  const isPossible = {
    allocations: liveMemoryOf(older) && liveMemoryOf(newer),
    snapshots:
      older === newer ? longestSeries(older).length > 1 : older.snapshots.length > 0 && newer.snapshots.length > 0,
    cpu: older === newer ? older.cpu?.duration_us : older.cpu && newer.cpu,
  };
  return (["allocations", "snapshots", "cpu"] as const).filter((kind) => isPossible[kind]);
}

/** Unless they are chosen, the shown file is compared with its neighbour, and the one that was named first is the old. */
export function sidesOf({ files }: Files, shownFile: number, settings: Settings): Sides | undefined {
  const chosenFile = Number(settings["new-file"]);
  const [oldFile, newFile] = files[chosenFile]
    ? [shownFile, chosenFile]
    : [Math.max(0, shownFile - 1), Math.min(files.length - 1, Math.max(1, shownFile))];
  const [older, newer] = [files[oldFile]?.info, files[newFile]?.info];
  if (!older || !newer) return undefined;

  const kinds = kindsOf(older, newer);
  const kind = kinds.find((other) => other === settings.of) ?? kinds[0];
  if (!kind) return undefined;
  const [from = "", to = ""] = defaultMoments(older, newer, kind);
  return {
    old: { file: oldFile, info: older, moment: settings.from ?? from },
    new: { file: newFile, info: newer, moment: settings.to ?? to },
    kind,
    kinds,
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
