/* What ties a place to the recording as it is now. A rotation starts time again and leaves the snapshots behind, and a
 * new try at the peak replaces the old one, so the server is asked to keep what the user has chosen. */
import type { Info } from "../api/types";
import { TIME_FILTERS } from "../state/filters";
import { type Snapshot, snapshotFor } from "../state/moments";
import { type Changes, type Place, type Settings, without } from "../state/place";

/** Each is a moment or a range of them. */
const MOMENTS = ["zoom", "at", "snapshot", "from", "to", "during", "range", ...TIME_FILTERS.map(({ id }) => id)];
const OF_ANY_PART = ["", "peak", "end", "never", "all"];

/** In these tabs, such settings are numbers that only one snapshot or one part has. */
const IDS: Readonly<Record<string, readonly string[]>> = {
  heap: ["node", "picked", "open", "holder", "value", "offset"],
  query: ["sql"],
  timeline: ["task", "offset"],
  cpu: ["box"],
};

function momentsOf(settings: Settings): string[] {
  return MOMENTS.flatMap((name) => settings[name]?.split("..") ?? []).filter((moment) => !OF_ANY_PART.includes(moment));
}

function hasIds({ tab, settings }: Place): boolean {
  return IDS[tab]?.some((name) => name in settings) ?? false;
}

const showsSnapshot = ({ tab }: Place) => tab === "heap" || tab === "query";

/** The words of the header Holdfast-Keep. */
export function keptFor(place: Place, info: Info | undefined): string[] {
  const moments = momentsOf(place.settings);
  const readsSnapshot = showsSnapshot(place) && Boolean(info?.snapshots.length);
  const keepsPart = moments.length > 0 || hasIds(place) || readsSnapshot;
  const keepsPeak = moments.some((moment) => moment.startsWith("peak#")) || (showsSnapshot(place) && hasIds(place));
  return [...(keepsPart ? ["part"] : []), ...(keepsPeak ? ["peak"] : [])];
}

/** Changes that leave nothing for the server to keep. */
export function castOff({ tab, settings }: Place): Changes {
  const moored = MOMENTS.filter((name) => momentsOf({ [name]: settings[name] ?? "" }).length > 0);
  return without([...moored, ...(IDS[tab] ?? []).filter((name) => name !== "sql")]);
}

type Named = Info["marks"][number];

export function findSame<Moment extends Named>(moments: readonly Moment[], wanted: Named): Moment | undefined {
  return moments.find(
    ({ name, time_us, pid }) => name === wanted.name && time_us === wanted.time_us && pid === wanted.pid,
  );
}

const namedIn = ({ snapshots, marks }: Info): Named[] => [...snapshots, ...marks];

/** Changes after which the place means in `newer` what it meant in `older`, of the same part of a recording. A name
 * gains a number once it is repeated, and a larger snapshot must not slip under a selection. */
export function carryOver(place: Place, older: Info, newer: Info): Changes {
  function respell(moment: string): string {
    const named = namedIn(older).find((other) => other.moment === moment);
    return (named && findSame(namedIn(newer), named)?.moment) ?? moment;
  }
  const { settings } = place;
  const respelt = MOMENTS.map((name) => [name, settings[name]?.split("..").map(respell).join("..")]);
  const changes: Changes = Object.fromEntries(respelt.filter(([name = "", value]) => value !== settings[name]));
  const shown: Snapshot | undefined = snapshotFor(older, settings.snapshot ?? settings.at);
  if (!shown || !showsSnapshot(place) || !hasIds(place)) return changes;

  const same = findSame(newer.snapshots, shown);
  if (!same) return { ...changes, ...castOff(place) };
  const isMoved =
    snapshotFor(newer, String(changes.snapshot ?? settings.snapshot ?? changes.at ?? settings.at)) !== same;
  return isMoved ? { ...changes, snapshot: same.moment } : changes;
}
