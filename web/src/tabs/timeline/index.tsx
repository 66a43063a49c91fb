import type { ComponentChildren } from "preact";
import { exported, useAnswer, useAnswers } from "../../api/client";
import { formatDuration } from "../../format/units";
import { useFile } from "../../state/file";
import { durationOf } from "../../state/moments";
import { amend, go, linkHere, usePlace } from "../../state/navigation";
import { oneOf, without } from "../../state/place";
import { axisTime } from "../../time/clocks";
import { parseSpan, spellSpan, useFileOffsets, useShownSpan } from "../../time/shown";
import { lengthOf, type Span } from "../../time/span";
import { Answered } from "../../ui/Answered";
import { Check, SearchBox, Segments } from "../../ui/controls";
import { Panel, Swatch } from "../../ui/layout";
import type { Tab } from "../tab";
import { PAGE, PauseList, pauseInSight, TaskList } from "./Lists";
import { Picture } from "./Picture";
import { COLOURS } from "./paint";
import { RangePanel } from "./RangePanel";
import { baseName, formatNanoseconds, ownSetting, type Recording, selectedTask } from "./recording";
import { TaskPanel } from "./TaskPanel";
import "./timeline.css";

const ROW_SCALES = [
  {
    id: "tanh",
    label: "All rows",
    hint: "Rows shrink with their distance from the focus (tanh), so all stay in sight",
  },
  { id: "linear", label: "Linear", hint: "Rows have one height, and scroll" },
] as const;

const LISTS = [
  { id: "labelled", label: "Labelled" },
  { id: "failed", label: "Failed" },
  { id: "unresolved", label: "Never resolved" },
] as const;

const NO_SELECTION = without(["task", "task-file", "range"]);

function Key({ name, label, line }: { name: keyof typeof COLOURS; label: string; line?: boolean }) {
  return (
    <li>
      <Swatch colour={COLOURS[name]} shape={line ? "solid" : "area"} /> {label}
    </li>
  );
}

function listing(recordings: readonly Recording[], list: string | undefined) {
  const firstPages = without(recordings.map((recording) => ownSetting("skip", recording)));
  return { ...NO_SELECTION, ...firstPages, list, search: undefined };
}

function hasPauses({ outline }: Recording): boolean {
  return outline.lanes.some(({ depths }) => depths.gc > 0);
}

function LongestPause({ recordings, recording }: { recordings: readonly Recording[]; recording: Recording }) {
  const pause = useAnswer("gc", { file: recording.file, pauses: PAGE }).answer?.longest_pauses[0];
  if (!pause) return null;
  return (
    <li>
      <a href={linkHere({ ...listing(recordings, "pauses"), ...pauseInSight(recording, pause) })}>
        Longest pause{recordings.length > 1 && ` in ${recording.name}`}: {formatNanoseconds(pause.duration_ns)}
      </a>
    </li>
  );
}

function Legend({ recordings }: { recordings: readonly Recording[] }) {
  const lanes = recordings.flatMap(({ outline }) => outline.lanes);
  return (
    <ul class="timeline-legend" aria-label="Legend">
      {recordings.some(({ outline }) => outline.row_count > 0) && (
        <>
          <Key name="waiting" label="Waiting" line />
          <Key name="running" label="Running" />
          <Key name="resolve" label="Resolves →" line />
          <Key name="read" label="Read by →" line />
          <Key name="signal" label="Wakes →" line />
          {LISTS.map(({ id, label }) => (
            <li key={id}>
              {id !== "labelled" && <Swatch colour={COLOURS[id]} />}
              <a href={linkHere(listing(recordings, id))}>{label}</a>
            </li>
          ))}
        </>
      )}
      <Key name="busy" label="Busy" />
      {recordings.some(hasPauses) && <Key name="gc" label="GC pause" />}
      {recordings.filter(hasPauses).map((recording) => (
        <LongestPause key={recording.file} recordings={recordings} recording={recording} />
      ))}
      <Key name="sleep" label="Asleep" />
      {lanes.some(({ depths }) => depths.lost > 0) && <Key name="lost" label="Striped: events were lost" />}
    </ul>
  );
}

function SidePanel({ title, closes, children }: { title: string; closes: string[]; children: ComponentChildren }) {
  const close = (
    <button type="button" onClick={() => go(without(closes))}>
      Close
    </button>
  );
  return (
    <div class="rows side timeline-side">
      <Panel title={title} tools={close} fills>
        {children}
      </Panel>
    </div>
  );
}

/** The selected task, or else the range, or else a list. */
function Side({ recordings, range }: { recordings: readonly Recording[]; range: Span | undefined }) {
  const { settings } = usePlace();
  for (const recording of recordings) {
    const task = selectedTask(settings, recording);
    if (task === undefined) continue;
    return (
      <SidePanel title="Selected" closes={["task", "task-file"]}>
        <TaskPanel recording={recording} task={task} />
      </SidePanel>
    );
  }
  if (range)
    return (
      <SidePanel title={`A range of ${formatDuration(lengthOf(range))}`} closes={["range"]}>
        <div class="panel-body">
          <a href={linkHere({ zoom: spellSpan(range) })}>Zoom to it</a>
          {recordings.map((recording) => (
            <RangePanel key={recording.file} recording={recording} range={range} named={recordings.length > 1} />
          ))}
        </div>
      </SidePanel>
    );

  const search = exported ? undefined : settings.search;
  if (!search && settings.list === "pauses")
    return (
      <SidePanel title="Pauses" closes={["list"]}>
        <div class="panel-body">
          {recordings.filter(hasPauses).map((recording) => (
            <PauseList key={recording.file} recording={recording} />
          ))}
        </div>
      </SidePanel>
    );

  const list = search ? undefined : LISTS.find(({ id }) => id === settings.list);
  const listed = recordings.filter(({ outline }) => outline.row_count > 0);
  if ((!search && !list) || listed.length === 0) return null;
  return (
    <SidePanel title={list?.label ?? "Matches"} closes={["search", "list"]}>
      <div class="panel-body">
        {listed.map((recording) => (
          <TaskList key={recording.file} recording={recording} search={search} state={list?.id} />
        ))}
      </div>
    </SidePanel>
  );
}

function Timelines({ recordings }: { recordings: readonly Recording[] }) {
  const { settings } = usePlace();
  const ends = recordings.map(({ outline, info, offset }) =>
    Math.max(axisTime(outline.end_ns, offset), offset + durationOf(info)),
  );
  const axis = useShownSpan(Math.max(...ends), true);
  const range = parseSpan(settings.range);
  const hasRows = recordings.some(({ outline }) => outline.row_count > 0);
  const phases = settings.phases === "on";
  const tools = (
    <>
      {recordings.filter(({ info }) => info.start_unix_us).length > 1 && (
        <Check
          label="By wall clock"
          checked={!settings.align}
          onToggle={() => go({ align: settings.align ? undefined : "starts", zoom: undefined, range: undefined })}
        />
      )}
      {recordings.some(({ outline }) => outline.lanes.some(({ depths }) => depths.phase > 0)) && (
        <Check label="GC phases" checked={phases} onToggle={() => amend({ phases: phases ? undefined : "on" })} />
      )}
      {hasRows && (
        <Segments
          label="Vertical axis"
          options={ROW_SCALES}
          value={oneOf(settings.rows, ROW_SCALES).id}
          onChange={(id) => amend({ rows: id === "linear" ? id : undefined })}
        />
      )}
      {!exported && (
        <SearchBox
          label="Search"
          value={settings.search ?? ""}
          onChange={(search) => amend({ ...listing(recordings, undefined), search })}
        />
      )}
    </>
  );
  const hint = hasRows
    ? "Scroll to zoom. Each line is a promise or fiber: click one, or drag to move. Drag across the lanes for a range."
    : "Scroll to zoom, Shift-drag to move, and drag for a range.";
  return (
    <div class="columns timeline">
      <Panel title="Timeline" hint={hint} tools={tools}>
        {recordings.map((recording) => (
          <Picture key={recording.file} {...{ recording, axis, range, phases }} named={recordings.length > 1} />
        ))}
        <Legend recordings={recordings} />
      </Panel>
      <Side recordings={recordings} range={range} />
    </div>
  );
}

function Timeline() {
  const offsets = useFileOffsets();
  const files = useFile()
    .session.files.map(({ name, info }, index) => ({ name: baseName(name), info, file: index || undefined }))
    .filter(({ info }) => info.timeline);
  const asked = useAnswers(
    "timeline",
    files.map(({ file }) => ({ file })),
  );
  const recordings = files.flatMap((file, index) => {
    const outline = asked[index]?.answer;
    return outline ? [{ ...file, outline, offset: offsets[file.file ?? 0] ?? 0 }] : [];
  });
  const missing = asked.find(({ answer }) => !answer);
  return missing ? <Answered asked={missing}>{() => null}</Answered> : <Timelines recordings={recordings} />;
}

export const timeline: Tab = {
  id: "timeline",
  title: "Timeline",
  question: "What ran when, and what waited for what?",
  suits: (info) => info.timeline !== undefined,
  controls: [
    ["Click a line", "Its chain of waits"],
    ["Drag the rows, or a d ↑ ↓", "Move in time, and move the focus"],
    ["Shift-wheel", "Move the focus"],
    ["Drag across the lanes", "What ran in a range"],
  ],
  View: Timeline,
};
