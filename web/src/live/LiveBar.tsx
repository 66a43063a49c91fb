/* Says that the program still runs, and has the controls for that. */
import { useState } from "preact/hooks";
import { command, exported } from "../api/client";
import type { Info } from "../api/types";
import { formatBytes, formatDuration } from "../format/units";
import { useFile } from "../state/file";
import { durationOf, nameOfProcess, type Snapshot } from "../state/moments";
import { amend, currentPlace, linkToTab, usePlace } from "../state/navigation";
import { NO_FILTERS } from "../state/query";
import { Menu } from "../ui/controls";
import type { Following } from "./following";
import { castOff, findSame } from "./moorings";
import "./live.css";

function showNewest(following: Following) {
  amend(castOff(currentPlace()));
  return following.refresh(true);
}

function Taken({ snapshot, info }: { snapshot: Snapshot; info: Info }) {
  // The peak of a leak is always recent, and so shows little growth.
  const earlier = info.snapshots.filter(
    ({ process, time_us }) => process === snapshot.process && time_us < snapshot.time_us,
  );
  const before = earlier.filter(({ name }) => name !== "peak").at(-1) ?? earlier.at(-1);
  const sides = before && { ...NO_FILTERS, of: "snapshots", by: "owner", from: before.moment, to: snapshot.moment };
  return (
    <>
      <span>
        {formatBytes(snapshot.total_bytes)} at {formatDuration(snapshot.time_us)}
      </span>
      <a href={linkToTab("heap", { process: undefined, snapshot: snapshot.moment })}>See the owners</a>
      {sides && <a href={linkToTab("compare", sides)}>See what grew</a>}
    </>
  );
}

function SnapshotButton({ following }: { following: Following }) {
  const { index: file, info } = useFile();
  const shownProcess = usePlace().settings.process;
  const [chosen, choose] = useState<string>();
  const [state, setState] = useState<{ isTaking?: true; taken?: Snapshot; failure?: string }>({});
  const running = info.processes.filter((process) => process.running);
  const process = running.find(({ selector }) => selector === (chosen ?? shownProcess)) ?? running[0];

  async function take() {
    setState({ isTaking: true });
    const failure = await command("snapshot", { file, process: process?.selector });
    if (failure) return setState({ failure });
    let shown = (await following.refresh())?.files[file ?? 0];
    if (shown?.live?.has_newer_part) shown = (await showNewest(following))?.files[file ?? 0];
    const taken = shown?.info.snapshots.filter(({ name, pid }) => name === "request" && pid === process?.pid).at(-1);
    const isNew = taken && !findSame(info.snapshots, taken);
    setState(isNew ? { taken } : { failure: "The snapshot is in an earlier part of the recording." });
  }

  const taken = state.taken && findSame(info.snapshots, state.taken);
  const options = running.map((each) => ({ id: each.selector, label: nameOfProcess(each) }));
  return (
    <>
      <output aria-label="Snapshot taken">
        {state.failure && <span class="failure">{state.failure}</span>}
        {taken && <Taken snapshot={taken} info={info} />}
      </output>
      {running.length > 1 && (
        <Menu label="Process to take a snapshot of" options={options} value={process?.selector} onChange={choose} />
      )}
      <button type="button" disabled={state.isTaking} title="It pauses the program for a moment" onClick={take}>
        {state.isTaking ? "Taking a snapshot…" : "Take a snapshot"}
      </button>
    </>
  );
}

function describe(info: Info, { paused, trouble }: Following): string {
  const length = formatDuration(durationOf(info));
  if (trouble) return trouble;
  if (paused) return `Paused at ${length}. The program and its recording go on.`;
  return `The program is still running. This is ${info.continued ? "the latest part of its recording," : "its first"} ${length}.`;
}

export function LiveBar({ following }: { following: Following }) {
  const { index, session } = useFile();
  const { info, live } = session.files[index ?? 0] ?? {};
  if (!info || (!info.running && !live)) return null;
  if (exported || !live || !info.running) {
    return (
      <section class="live" aria-label="Recording">
        {info.running ? "The program was still running when this page was made." : "The program has ended."}
      </section>
    );
  }

  const { paused, setPaused, trouble } = following;
  const isHeld = live.has_newer_part;
  return (
    <section class="live" aria-label="Recording">
      <span class={paused || trouble || isHeld ? "lamp" : "lamp lit"} />
      <span>
        {isHeld
          ? "The recording goes on in a new part. This one stays while you look at it."
          : describe(info, following)}
      </span>
      {(isHeld || live.has_newer_peak) && (
        <button type="button" class="plain newer" onClick={() => showNewest(following)}>
          {isHeld ? "Show the new part" : "Show the newer peak"}
        </button>
      )}
      <span class="spacer" />
      <SnapshotButton key={index} following={following} />
      <button type="button" class="pause" onClick={() => setPaused(!paused)}>
        {paused ? "Resume" : "Pause"}
      </button>
    </section>
  );
}
