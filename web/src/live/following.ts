/* The open files, as they grow. Only the request made here lets the server read on, so between two of them every answer
 * is about the same data, and a pause is merely their absence. */
import { useEffect, useRef, useState } from "preact/hooks";
import { type Asked, askAfresh, exported, forgetWarnings, setEdition, useAnswer, whenQuiet } from "../api/client";
import type { Files } from "../api/types";
import { openFile } from "../state/file";
import { amend, currentPlace } from "../state/navigation";
import { setRefreshing } from "../ui/refreshing";
import { carryOver, castOff, keptFor } from "./moorings";

const INTERVAL_MS = 1000;

/** `run` adds the names after the program has ended. */
const INTERVAL_AFTER_END_MS = 3000;

/** A long recording is refreshed less often, so that the machine, which may be the service's, mostly rests. */
const REST_PER_WORK = 4;

export interface Following {
  readonly paused: boolean;
  setPaused(paused: boolean): void;
  /** Why the latest refresh failed. */
  readonly trouble: string | undefined;
  /** Also during a pause. With `letsGo`, the server keeps nothing for the present place. */
  refresh(letsGo?: boolean): Promise<Files | undefined>;
}

function shownOf(session: Files | undefined) {
  const file = session && openFile(session, currentPlace().settings.file);
  return file && session.files[file.index ?? 0];
}

function takeIn(newer: Files, older: Files | undefined): void {
  const ofSnapshots = newer.files.map(({ info, live }) => [
    info.snapshots,
    info.start_unix_us,
    info.running ?? live?.revision,
  ]);
  setEdition({
    ofAll: JSON.stringify(newer.files.map(({ live }) => live?.revision)),
    ofSnapshots: JSON.stringify(ofSnapshots),
  });
  const [before, after] = [shownOf(older), shownOf(newer)];
  if (!before || !after) return;

  const isSamePart = before.info.start_unix_us === after.info.start_unix_us;
  if (!isSamePart) forgetWarnings();
  const changes = isSamePart ? carryOver(currentPlace(), before.info, after.info) : castOff(currentPlace());
  if (Object.keys(changes).length > 0) amend(changes);
}

async function whileRefreshing(): Promise<void> {
  setRefreshing(true);
  await whenQuiet();
  setRefreshing(false);
}

export function useFollowedFiles(): [Asked<Files>, Following] {
  const [asked, setAsked] = useState<Asked<Files>>({ busy: true });
  const [paused, setPaused] = useState(false);
  const [trouble, setTrouble] = useState<string>();
  const latest = useRef<Files | undefined>(undefined);
  const ofExport = useAnswer("files", exported && {});

  async function refresh(letsGo = false, isWanted = () => true) {
    const kept = letsGo ? [] : keptFor(currentPlace(), shownOf(latest.current)?.info);
    const fresh = await askAfresh("files", kept);
    if (!isWanted()) return undefined;
    const { answer, problem } = fresh;
    setTrouble(problem && `${problem.title}. ${problem.explanation}`);
    if (!latest.current && !answer) setAsked(fresh);
    if (!answer || JSON.stringify(answer) === JSON.stringify(latest.current)) return answer;

    const isFirst = !latest.current;
    takeIn(answer, latest.current);
    latest.current = answer;
    setAsked(fresh);
    await (isFirst ? whenQuiet() : whileRefreshing());
    return answer;
  }

  useEffect(() => {
    if (exported || paused) return;
    let isStopped = false;
    let timer = 0;
    async function tick() {
      const began = performance.now();
      const isFirst = !latest.current;
      if (isFirst || !document.hidden) await refresh(false, () => !isStopped);
      const followed = latest.current?.files.filter(({ live }) => live) ?? [];
      const least = followed.some(({ info }) => info.running) ? INTERVAL_MS : INTERVAL_AFTER_END_MS;
      const rest = isFirst ? 0 : REST_PER_WORK * (performance.now() - began);
      if (!isStopped && followed.length > 0) timer = window.setTimeout(tick, Math.max(least, rest));
    }
    tick();
    return () => {
      isStopped = true;
      clearTimeout(timer);
    };
  }, [paused]);

  return [exported ? ofExport : asked, { paused, setPaused, trouble, refresh }];
}
