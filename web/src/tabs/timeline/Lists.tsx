/* Lists of tasks and of pauses, the longest first, a page at a time. */

import { useEffect } from "preact/hooks";
import { exported, useAnswer } from "../../api/client";
import type { Pause, Query } from "../../api/types";
import { searchPattern } from "../../format/names";
import { formatCount, formatInstant } from "../../format/units";
import { amend, currentPlace, linkHere, usePlace } from "../../state/navigation";
import { type Changes, wholeNumber } from "../../state/place";
import { axisTime } from "../../time/clocks";
import { parseSpan } from "../../time/shown";
import { Answered } from "../../ui/Answered";
import { formatNanoseconds, ownSetting, type Recording } from "./recording";
import { Entry, inSight, STATE_WORDS, TaskLink } from "./TaskPanel";

/** As many as an exported page holds. */
export const PAGE = 100;

function useOffset(recording: Recording): number | undefined {
  return wholeNumber(usePlace().settings[ownSetting("skip", recording)]) || undefined;
}

function Pager({ recording, count }: { recording: Recording; count: number }) {
  const offset = useOffset(recording) ?? 0;
  const link = (skip: number) => linkHere({ [ownSetting("skip", recording)]: skip > 0 ? skip : undefined });
  const end = Math.min(count, offset + PAGE);
  return (
    <p class="muted timeline-pager">
      <span>
        {count > PAGE && `${formatCount(Math.min(offset + 1, end))} to ${formatCount(end)} of `}
        {formatCount(count)} in {recording.name}
      </span>
      {offset > 0 && <a href={link(offset - PAGE)}>Longer</a>}
      {!exported && end < count && <a href={link(end)}>Shorter</a>}
    </p>
  );
}

type TaskListProps = { recording: Recording } & Pick<Query<"timeline/tasks">, "search" | "state">;

export function TaskList({ recording, search, state }: TaskListProps) {
  const asked = useAnswer("timeline/tasks", {
    file: recording.file,
    search: exported ? undefined : searchPattern(search),
    state,
    order: "duration",
    offset: useOffset(recording),
  });
  const match = search && !asked.busy ? asked.answer?.tasks[0] : undefined;
  useEffect(() => {
    if (!match) return;
    const shown = parseSpan(currentPlace().settings.zoom);
    const [from, to] = [axisTime(match.start_ns, recording.offset), axisTime(match.end_ns, recording.offset)];
    const zoom =
      !shown || (to >= shown.from && from <= shown.to) ? {} : inSight(recording, match.start_ns, match.end_ns);
    amend({ ...zoom, [ownSetting("row", recording)]: match.row });
  }, [match?.task]);
  return (
    <Answered asked={asked}>
      {({ count, tasks }) => (
        <>
          <Pager recording={recording} count={count} />
          <ol class="timeline-list" aria-label="Tasks">
            {tasks.map((task) => (
              <Entry key={task.task} figure={formatNanoseconds(task.end_ns - task.start_ns)}>
                <TaskLink recording={recording} task={task} />
                {state === "labelled" && task.state !== "resolved" && (
                  <span class="tag">{STATE_WORDS[task.state]}</span>
                )}
              </Entry>
            ))}
          </ol>
        </>
      )}
    </Answered>
  );
}

export function pauseInSight(recording: Recording, { start_ns, duration_ns }: Pause): Changes {
  return { ...inSight(recording, start_ns, start_ns + duration_ns), phases: "on" };
}

export function PauseList({ recording }: { recording: Recording }) {
  return (
    <Answered asked={useAnswer("gc", { file: recording.file, pauses: PAGE, offset: useOffset(recording) })}>
      {({ pauses, longest_ns, longest_pauses }) => (
        <>
          <Pager recording={recording} count={pauses} />
          <ol class="timeline-list" aria-label="Pauses">
            {longest_pauses.map((pause, index) => (
              <Entry key={index} figure={formatNanoseconds(pause.duration_ns)} share={pause.duration_ns / longest_ns}>
                <a href={linkHere(pauseInSight(recording, pause))}>
                  {formatInstant(axisTime(pause.start_ns, recording.offset), 1000)}
                </a>
                <span class="muted">
                  domain {pause.domain}, {pause.phase}
                </span>
                {pause.by_holdfast && <span class="tag">by holdfast</span>}
              </Entry>
            ))}
          </ol>
        </>
      )}
    </Answered>
  );
}
