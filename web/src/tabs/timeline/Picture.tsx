/* One file: what it asks the server, and its lanes over its rows. While the user moves, the last answer is redrawn. */

import { useEffect, useState } from "preact/hooks";
import { exported, useAnswer } from "../../api/client";
import type { Counter, Query } from "../../api/types";
import { searchPattern } from "../../format/names";
import { formatDuration, spellTime } from "../../format/units";
import { amend, linkHere, usePlace } from "../../state/navigation";
import { type Settings, wholeNumber } from "../../state/place";
import { withinFile } from "../../time/clocks";
import type { Axis } from "../../time/shown";
import { lengthOf, type Span } from "../../time/span";
import { Menu } from "../../ui/controls";
import { Lanes } from "./Lanes";
import { Rows } from "./Rows";
import { ownSetting, type Recording, selectedTask } from "./recording";
import { LANES_PER_PAGE, nameOfCounter } from "./shelves";

const SETTLING_MS = 120;
const CELL_PIXELS = 3;
/** Of the shown span, asked for on either side so that panning has something to show. */
const OVERSCAN = 0.15;
/** Rows are asked for one by one in blocks of this many: the focus's block, and two on either side. */
const ROW_BLOCK = 32;
const DEFAULT_COUNTERS = 4;
const MAX_COUNTERS = 32;

function chosenCounters(settings: Settings, recording: Recording): Counter[] {
  const { counters } = recording.outline;
  const ids = exported ? undefined : settings[ownSetting("counters", recording)]?.split(",");
  if (ids) return counters.filter(({ id }) => ids.includes(String(id))).slice(0, MAX_COUNTERS);
  return counters.filter(({ lane }) => lane === null).slice(0, DEFAULT_COUNTERS);
}

function CounterChoice({ recording, chosen }: { recording: Recording; chosen: readonly Counter[] }) {
  const { info, outline } = recording;
  const options = outline.counters.map((counter) => ({
    id: String(counter.id),
    label: `${chosen.includes(counter) ? "✓ " : ""}${nameOfCounter(info, outline, counter)}`,
  }));
  function toggle(id: string) {
    const kept = outline.counters.filter((counter) => chosen.includes(counter) !== (String(counter.id) === id));
    const ids = id === "none" ? "" : kept.map((counter) => counter.id).join(",");
    amend({ [ownSetting("counters", recording)]: ids || "none" });
  }
  const summary = { id: "", label: `Counters: ${chosen.length} of ${outline.counter_count}` };
  return (
    <Menu label="Counters" options={[summary, { id: "none", label: "None" }, ...options]} value="" onChange={toggle} />
  );
}

function LanePages({ recording, firstLane }: { recording: Recording; firstLane: number }) {
  const { lanes, lane_count } = recording.outline;
  const options = Array.from({ length: Math.ceil(lanes.length / LANES_PER_PAGE) }, (_, page) => {
    const first = page * LANES_PER_PAGE;
    return {
      id: String(first),
      label: `Lanes ${first + 1}–${Math.min(lanes.length, first + LANES_PER_PAGE)} of ${lane_count}`,
    };
  });
  const turn = (id: string) => amend({ [ownSetting("lane", recording)]: id });
  return <Menu label="Lanes" options={options} value={String(firstLane)} onChange={turn} />;
}

/** As with the shown span: the first follows a gesture at once, and the second is in the URL. */
function useFocus(setting: string) {
  const settled = wholeNumber(usePlace().settings[setting]) ?? 0;
  const [moving, onFocus] = useState<number>();
  useEffect(() => {
    if (moving === undefined) return;
    const timer = setTimeout(() => {
      amend({ [setting]: Math.round(moving) });
      onFocus(undefined);
    }, SETTLING_MS);
    return () => clearTimeout(timer);
  }, [moving, setting]);
  return { focus: moving ?? settled, onFocus };
}

function queryOf(recording: Recording, settled: Span, focus: number): Query<"timeline/view"> {
  const margin = OVERSCAN * lengthOf(settled);
  const { from, to } = withinFile({ from: settled.from - margin, to: settled.to + margin }, recording.offset);
  return {
    file: recording.file,
    from: spellTime(from),
    to: spellTime(to),
    limit: Math.ceil(((to - from) / lengthOf(settled)) * (innerWidth / CELL_PIXELS)) || 1,
    "first-row": Math.max(0, Math.floor(focus / ROW_BLOCK) - 2) * ROW_BLOCK,
    rows: 5 * ROW_BLOCK,
  };
}

interface PictureProps {
  recording: Recording;
  axis: Axis;
  range: Span | undefined;
  phases: boolean;
  named: boolean;
}

export function Picture({ recording, axis, range, phases, named }: PictureProps) {
  const { file, outline, offset } = recording;
  const { settings } = usePlace();
  const { focus, onFocus } = useFocus(ownSetting("row", recording));
  const counters = chosenCounters(settings, recording);
  const firstLane = wholeNumber(settings[ownSetting("lane", recording)]) ?? 0;
  const query = {
    ...queryOf(recording, axis.settled, focus),
    "first-lane": firstLane || undefined,
    counter: counters.length > 0 ? counters.map(({ id }) => String(id)) : ["none"],
    search: searchPattern(settings.search),
  };
  const { answer: view, problem, busy } = useAnswer("timeline/view", exported ? {} : query);
  const task = selectedTask(settings, recording);
  const chain = useAnswer("timeline/task", task === undefined ? undefined : { file, task }).answer?.chain ?? [];

  return (
    <div class={outline.row_count > 0 ? "timeline-file with-rows" : "timeline-file"} aria-busy={busy}>
      <div class={named ? "toolbar named" : "toolbar"}>
        {named && <b>{recording.name}</b>}
        {offset > 0 && <span class="muted">starts {formatDuration(offset)} later</span>}
        {offset > 0 && <a href={linkHere({ align: "starts", zoom: undefined, range: undefined })}>Align the starts</a>}
        <span class="spacer" />
        {!exported && outline.lane_count > LANES_PER_PAGE && <LanePages recording={recording} firstLane={firstLane} />}
        {!exported && outline.counter_count > 0 && <CounterChoice recording={recording} chosen={counters} />}
      </div>
      {problem && <p class="notice">{`${problem.title}. ${problem.explanation}`}</p>}
      <Lanes recording={recording} view={view} choice={{ firstLane, phases, counters }} axis={axis} range={range} />
      {outline.row_count > 0 && (
        <Rows
          recording={recording}
          view={view}
          chain={chain}
          axis={axis}
          range={range}
          focus={focus}
          onFocus={onFocus}
        />
      )}
    </div>
  );
}
