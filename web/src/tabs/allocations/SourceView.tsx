import { exported, useAnswer } from "../../api/client";
import type { Source, Top, TopRow } from "../../api/types";
import { NothingSelected } from "../../calls/NothingSelected";
import { isLibraryName } from "../../format/names";
import { formatBytes, share } from "../../format/units";
import { useFile } from "../../state/file";
import { amend, go, usePlace } from "../../state/navigation";
import { wholeNumber } from "../../state/place";
import { useAllocationQuery } from "../../state/query";
import { bytesColumn, nameColumn } from "../../table/columns";
import { type Column, Table } from "../../table/Table";
import { Answered } from "../../ui/Answered";
import { Panel } from "../../ui/layout";

interface Line {
  line: number;
  bytes: number;
  total_bytes: number;
  text: string;
}

const MOST_FILES = 500;

/** Without the text, only the lines that allocate. */
function linesOf({ text, first_line, lines }: Source): Line[] {
  if (!text) return lines.map((line) => ({ ...line, text: "" }));
  const figures = new Map(lines.map((line) => [line.line, line]));
  return text.map((text, index) => ({
    line: first_line + index,
    bytes: 0,
    total_bytes: 0,
    ...figures.get(first_line + index),
    text,
  }));
}

function heatColumn(id: "bytes" | "total_bytes", title: string, hint: string, lines: readonly Line[]): Column<Line> {
  const most = lines.reduce((highest, line) => Math.max(highest, line.total_bytes), 0);
  const heat = (line: Line) => `color-mix(in srgb, var(--series-2) ${8 + 62 * share(line[id], most)}%, transparent)`;
  return {
    ...bytesColumn(id, title, (line: Line) => line[id], hint),
    cell: (line) =>
      line[id] > 0 && (
        <span class="heat" style={{ background: heat(line) }}>
          {formatBytes(line[id])}
        </span>
      ),
  };
}

function Lines({ source }: { source: Source }) {
  const { has_source } = useFile().session;
  const lines = linesOf(source);
  const [heaviest] = [...source.lines].sort((left, right) => right.bytes - left.bytes);
  const last = source.first_line + lines.length - 1;
  return (
    <>
      {!source.text && !exported && (
        <p class="notice">
          {has_source ? (
            source.missing
          ) : (
            <>
              To see the text of these lines, add <code>--source DIR</code> to the command.
            </>
          )}
        </p>
      )}
      {source.text && lines.length < source.line_count && (
        <p class="notice">
          Lines {source.first_line} to {last} of {source.line_count}.
        </p>
      )}
      <Table
        key={source.name}
        label="Source lines"
        columns={[
          heatColumn("bytes", "Self", "Allocated by this line itself", lines),
          heatColumn("total_bytes", "Total", "Allocated by this line and by all that it calls", lines),
          {
            id: "line",
            title: "Line",
            width: 64,
            numeric: true,
            cell: ({ line }) => <span class="muted">{line}</span>,
          },
          {
            id: "text",
            title: source.path ?? "",
            cell: ({ text }) => (
              <code class="source-text" title={text}>
                {text}
              </code>
            ),
          },
        ]}
        rows={lines}
        keyOf={({ line }) => String(line)}
        selected={usePlace().settings.line ?? String(heaviest?.line)}
        onSelect={({ line }) => amend({ line })}
      />
    </>
  );
}

function Listing({ name }: { name: string }) {
  const asked = useAnswer("source", { ...useAllocationQuery(), name, line: wholeNumber(usePlace().settings.line) });
  return (
    <Panel title={name} hint="Self is what a line allocates itself. Total includes all that it calls." fills>
      <Answered asked={asked}>{(source) => <Lines source={source} />}</Answered>
    </Panel>
  );
}

function Files({ top }: { top: Top }) {
  const { source, order = "self" } = usePlace().settings;
  const files = top.rows.filter(({ file }) => file);
  const name = source ?? (files.find((row) => !isLibraryName(row.function ?? "")) ?? files[0])?.name;
  if (name === undefined) return <NothingSelected />;
  return (
    <div class="columns fills">
      <Listing name={name} />
      <div class="rows side">
        <Panel title="Files" fills>
          <Table<TopRow>
            label="Files"
            columns={[
              nameColumn<TopRow>("File"),
              bytesColumn("self", "Self", (row) => row.bytes),
              bytesColumn("total", "Total", (row) => row.inclusive_bytes ?? 0),
            ]}
            rows={files}
            keyOf={(row) => row.name}
            order={order}
            onOrder={(column) => amend({ order: column })}
            selected={name}
            onSelect={(row) => go({ source: row.name, line: undefined })}
          />
        </Panel>
      </div>
    </div>
  );
}

export function SourceView() {
  const asked = useAnswer("top", { ...useAllocationQuery(), by: "file", inclusive: 1, limit: MOST_FILES });
  return <Answered asked={asked}>{(top) => <Files top={top} />}</Answered>;
}
