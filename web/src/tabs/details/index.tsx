import { exported } from "../../api/client";
import type { Info } from "../../api/types";
import { formatBytes, formatCount, formatCounted, formatDuration } from "../../format/units";
import { useFile } from "../../state/file";
import { bytesOfSamples, durationOf, nameOfProcess } from "../../state/moments";
import { follow, linkToTab } from "../../state/navigation";
import { nameColumn } from "../../table/columns";
import { Table } from "../../table/Table";
import { Facts, Panel } from "../../ui/layout";
import type { Tab } from "../tab";

type Named = Info["marks"][number] | Info["snapshots"][number];

function Recording() {
  const { name, info, session } = useFile();
  const { allocations } = info;
  return (
    <Panel title="Recording">
      <div class="panel-body">
        <Facts
          items={[
            ["File", name],
            ["Format", info.format],
            ["Began", info.start_unix_us ? new Date(info.start_unix_us / 1000).toLocaleString() : undefined],
            ["Lasted", formatDuration(durationOf(info))],
            [
              "Sampling rate",
              allocations &&
                `${allocations.sample_rate} a word: a sample stands for ${formatBytes(bytesOfSamples(info, 1))}`,
            ],
            ["Word size", allocations && `${allocations.word_size} bits`],
            ["Sampled blocks", allocations && formatCount(allocations.alloc_events)],
            ["Promoted", allocations && formatCount(allocations.promote_events)],
            ["Collected", allocations && formatCount(allocations.collect_events)],
            [
              "CPU samples",
              info.cpu &&
                `${formatCount(info.cpu.samples)}, of which ${formatCount(info.cpu.complete_stacks)} have whole stacks`,
            ],
            ["CPU period", info.cpu?.period_ns ? formatDuration(info.cpu.period_ns / 1000) : undefined],
            ["Read by", `holdfast ${session.version}`],
          ]}
        />
      </div>
    </Panel>
  );
}

function Process({ process }: { process: Info["processes"][number] }) {
  return (
    <Panel title={`Process ${process.pid}`}>
      <div class="panel-body">
        <Facts
          items={[
            ["Executable", process.executable],
            ["Parent", process.parent_pid > 0 && String(process.parent_pid)],
            ["Began", process.start_time_us > 0 && `${formatDuration(process.start_time_us)} into the run`],
            ["Command", process.command_line],
            ["Runtime", process.runtime],
            ["Host", process.host],
            ["GC settings", process.gc_settings],
            ["Context", process.context],
          ]}
        />
      </div>
    </Panel>
  );
}

function Moments({ info }: { info: Info }) {
  const rows: Named[] = [...info.marks, ...info.snapshots].sort((left, right) => left.time_us - right.time_us);
  const isSnapshot = (row: Named) => "total_bytes" in row;
  const describe = (row: Named) =>
    "total_bytes" in row
      ? `Snapshot: ${formatBytes(row.total_bytes)} in ${formatCounted(row.total_blocks, "block")}`
      : "Mark";
  const processOf = (row: Named) =>
    info.processes.filter(({ selector }) => selector === row.process).map(nameOfProcess);
  if (rows.length === 0) return null;
  return (
    <Panel title="Marks and snapshots" fills>
      <Table
        label="Marks and snapshots"
        columns={[
          nameColumn<Named>("Name"),
          ...(info.processes.length > 1 ? [{ id: "process", title: "Process", cell: processOf }] : []),
          { id: "time", title: "Time", width: 90, numeric: true, cell: (row) => formatDuration(row.time_us) },
          { id: "kind", title: "Kind", cell: describe },
        ]}
        rows={rows}
        keyOf={(row) => `${isSnapshot(row)} ${row.moment}`}
        onOpen={(row) =>
          follow(
            isSnapshot(row)
              ? linkToTab("heap", { process: undefined, snapshot: row.moment })
              : linkToTab("allocations", { process: undefined, snapshot: undefined, at: row.moment }),
          )
        }
      />
    </Panel>
  );
}

function Details() {
  const { info } = useFile();
  return (
    <>
      {exported && (
        <Panel title="Left out of this page" hint="It is a summary. “holdfast view” on the recording has everything.">
          <ul class="panel-body">
            {exported.left_out.map((sentence) => (
              <li key={sentence}>{sentence}</li>
            ))}
          </ul>
        </Panel>
      )}
      <div class="columns">
        <Recording />
        <div class="rows">
          {info.processes.map((process, index) => (
            <Process key={index} process={process} />
          ))}
        </div>
      </div>
      <Moments info={info} />
    </>
  );
}

export const details: Tab = {
  id: "details",
  title: "Details",
  question: "What was recorded, where, and how?",
  View: Details,
};
