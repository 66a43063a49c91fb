/* What ran, and what was allocated, in a selected range. */

import { useAnswer } from "../../api/client";
import type { Activity } from "../../api/types";
import { formatBytes, formatCount, formatCounted, share, spellTime } from "../../format/units";
import { linkToTab } from "../../state/navigation";
import { withinFile } from "../../time/clocks";
import { spellSpan } from "../../time/shown";
import type { Span } from "../../time/span";
import { Answered } from "../../ui/Answered";
import { CodeName, Facts } from "../../ui/layout";
import { formatNanoseconds, type Recording } from "./recording";
import { Entry, TaskLink } from "./TaskPanel";

const LISTED = 8;
const KIND_TAGS: Readonly<Record<string, string>> = { gc: "GC", span: "span" };

function WhatRan({ recording, activity }: { recording: Recording; activity: Activity }) {
  const { rows, row_count } = activity;
  const time = (nanoseconds: number) => nanoseconds > 0 && formatNanoseconds(nanoseconds);
  return (
    <>
      <Facts
        items={[
          ["Running tasks", time(activity.running_ns)],
          ["In GC pauses", time(activity.gc_ns)],
          ["Asleep", time(activity.sleep_ns)],
        ]}
      />
      <ol class="timeline-list" aria-label="What ran">
        {rows.map(({ kind, name, longest, time_ns, count }, index) => (
          <Entry key={index} figure={formatNanoseconds(time_ns)} share={share(time_ns, rows[0]?.time_ns ?? 0)}>
            {longest ? <TaskLink recording={recording} task={longest} /> : <CodeName name={name} />}
            {KIND_TAGS[kind] && <span class="tag">{KIND_TAGS[kind]}</span>}
            <span class="muted">×{formatCount(count)}</span>
          </Entry>
        ))}
      </ol>
      {row_count === 0 && <p class="muted">No task, span or pause.</p>}
      {row_count > rows.length && <p class="muted">and {formatCounted(row_count - rows.length, "other")}</p>}
    </>
  );
}

function Sampled({ file, span, cpu }: { file: number | undefined; span: string; cpu: boolean }) {
  const filter = cpu ? { during: span } : { allocated: span };
  const asked = useAnswer("top", { file, ...filter, cpu: cpu ? 1 : undefined, limit: LISTED });
  const title = cpu ? "CPU samples" : "Allocated";
  return (
    <>
      <h3>{title}</h3>
      <Answered asked={asked}>
        {({ rows, total_samples }) => (
          <ol class="timeline-list" aria-label={title}>
            {rows.map(({ name, samples, bytes = 0 }) => (
              <Entry
                key={name}
                figure={cpu ? formatCount(samples) : formatBytes(bytes)}
                share={samples / total_samples}
              >
                <CodeName name={name} />
              </Entry>
            ))}
            {rows.length === 0 && <li class="muted">No sample fell in this range.</li>}
          </ol>
        )}
      </Answered>
      <a href={linkToTab(cpu ? "cpu" : "allocations", { file, at: undefined, zoom: undefined, ...filter })}>
        {cpu ? "See the range's CPU time" : "See all that the range allocated"}
      </a>
    </>
  );
}

export function RangePanel({ recording, range, named }: { recording: Recording; range: Span; named: boolean }) {
  const { file, info, name } = recording;
  const own = withinFile(range, recording.offset);
  const asked = useAnswer("timeline/range", {
    file,
    from: spellTime(own.from),
    to: spellTime(own.to),
    limit: 2 * LISTED,
  });
  return (
    <>
      <h3>What ran{named && ` in ${name}`}</h3>
      <Answered asked={asked}>{(activity) => <WhatRan recording={recording} activity={activity} />}</Answered>
      {info.allocations && <Sampled file={file} span={spellSpan(own)} cpu={false} />}
      {info.cpu && <Sampled file={file} span={spellSpan(own)} cpu={true} />}
    </>
  );
}
