/* A selected task. */

import type { ComponentChildren } from "preact";
import { useAnswer } from "../../api/client";
import type { State, Step, Task, TaskDetails } from "../../api/types";
import { formatPosition } from "../../format/names";
import { formatInstant } from "../../format/units";
import { linkHere } from "../../state/navigation";
import type { Changes } from "../../state/place";
import { axisTime } from "../../time/clocks";
import { spellSpan } from "../../time/shown";
import { Answered } from "../../ui/Answered";
import { Facts } from "../../ui/layout";
import { formatNanoseconds, ownSetting, type Recording } from "./recording";

export const STATE_WORDS: Record<State, string> = {
  pending: "still open at the end",
  unresolved: "never resolved",
  resolved: "resolved",
  failed: "failed",
  cancelled: "cancelled",
  merged: "merged into another",
};

const CAUSE_WORDS: Record<NonNullable<Step["cause"]>, string> = {
  create: "created by",
  read: "waited for",
  resolve: "resolved by",
  fail: "failed by",
  cancel: "cancelled by",
  signal: "woken by",
};

/** In nanoseconds: the least that is shown on either side of something brief. */
const LEAST_CONTEXT = 20_000;

/** The setting that brings a stretch of time into sight. */
export function inSight(recording: Recording, start: number, end: number): Changes {
  const margin = Math.max(LEAST_CONTEXT, (end - start) / 4);
  const from = Math.max(0, axisTime(start - margin, recording.offset));
  return { zoom: spellSpan({ from, to: axisTime(end + margin, recording.offset) }) };
}

export function TaskLink({ recording, task }: { recording: Recording; task: Task }) {
  const selection = { task: task.task, "task-file": recording.file, range: undefined };
  const link = linkHere({
    ...inSight(recording, task.start_ns, task.end_ns),
    [ownSetting("row", recording)]: task.row,
    ...selection,
  });
  return (
    <a class="code-name code" href={link} title={task.name}>
      {task.name}
    </a>
  );
}

/** A row of a list, with a bar for its share behind its figure. */
export function Entry({ figure, share, children }: { figure: string; share?: number; children: ComponentChildren }) {
  return (
    <li>
      {children}
      <b style={{ backgroundSize: `${100 * (share ?? 0)}% 100%` }}>{figure}</b>
    </li>
  );
}

function Chain({ recording, details }: { recording: Recording; details: TaskDetails }) {
  const { chain } = details;
  const longest = Math.max(1, ...chain.map((step) => step.to_ns - step.from_ns));
  return (
    <>
      <h3>Chain of waits</h3>
      <p class="muted">What determined when it ended, going back in time, with how long each held it up.</p>
      <ol class="timeline-list" aria-label="Chain of waits">
        {chain.map((step, index) => {
          const cause = chain[index - 1]?.cause;
          const length = step.to_ns - step.from_ns;
          return (
            <Entry key={index} figure={formatNanoseconds(length)} share={length / longest}>
              {cause && <span class="muted">{CAUSE_WORDS[cause]}</span>}
              <TaskLink recording={recording} task={step} />
            </Entry>
          );
        })}
      </ol>
      {details.chain_is_cut && <p class="muted">The chain goes on: select its last step to follow it.</p>}
    </>
  );
}

function StuckOn({ recording, details }: { recording: Recording; details: TaskDetails }) {
  const tasks = [details, ...details.stuck_on];
  const isDeadlock = new Set(tasks.map(({ task }) => task)).size < tasks.length;
  return (
    <>
      <h3>Stuck on</h3>
      <p class="muted">
        {isDeadlock ? "These wait for each other." : "Each waits for the next, and nothing resolved the last."}
      </p>
      <ol class="timeline-list" aria-label="Stuck on">
        {details.stuck_on.map((task, index) => (
          <Entry key={index} figure={formatNanoseconds(details.end_ns - Math.min(details.end_ns, task.start_ns))}>
            <TaskLink recording={recording} task={task} />
          </Entry>
        ))}
      </ol>
    </>
  );
}

function factsOf(recording: Recording, details: TaskDetails) {
  const link = (task: Task | null) => (task ? <TaskLink recording={recording} task={task} /> : undefined);
  const start = formatInstant(axisTime(details.start_ns, recording.offset), 1);
  const endedBy = details.ended_by?.task === details.task ? null : details.ended_by;
  return [
    ["Name", link(details)],
    ["Kind", details.kind],
    ["Number", details.id],
    ["Source", [details.function, formatPosition(details.file, details.line)].filter(Boolean).join(" ")],
    [details.created ? "Created" : "First seen", start],
    ["Created by", link(details.parent)],
    ["Lasted", formatNanoseconds(details.end_ns - details.start_ns)],
    ["Outcome", details.kind !== "span" && [STATE_WORDS[details.state], details.failure].filter(Boolean).join(": ")],
    [details.state === "merged" || details.state === "unresolved" ? "Became" : "Ended by", link(endedBy)],
  ] as const;
}

export function TaskPanel({ recording, task }: { recording: Recording; task: number }) {
  return (
    <Answered asked={useAnswer("timeline/task", { file: recording.file, task })}>
      {(details) => (
        <div class="panel-body">
          <Facts items={factsOf(recording, details)} />
          {details.stuck_on.length > 0 && <StuckOn recording={recording} details={details} />}
          {details.kind !== "span" && <Chain recording={recording} details={details} />}
        </div>
      )}
    </Answered>
  );
}
