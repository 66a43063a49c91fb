import { exported, useAnswer } from "../../api/client";
import type { Source, Top, TopRow } from "../../api/types";
import { isLibraryName } from "../../format/names";
import { share } from "../../format/units";
import { useFile } from "../../state/file";
import { amountOf, type Measure, useMeasure } from "../../state/measure";
import { amend, go, usePlace } from "../../state/navigation";
import { wholeNumber } from "../../state/place";
import { useSampleQuery } from "../../state/query";
import { nameColumn } from "../../table/columns";
import { type Column, Table } from "../../table/Table";
import { Answered } from "../../ui/Answered";
import { Empty, Panel } from "../../ui/layout";
import { measureColumn } from "../sites";

interface Line {
  line: number;
  self: number;
  total: number;
  text: string;
}

const MOST_FILES = 500;

/** Without the text, only the lines that have samples. */
function linesOf(measure: Measure, { text, first_line, lines }: Source): Line[] {
  const sampled = lines.map((row) => ({
    line: row.line,
    self: amountOf(measure, row),
    total: amountOf(measure, row, "total_"),
    text: "",
  }));
  const figures = new Map(sampled.map((row) => [row.line, row]));
  return (
    text?.map((text, index) => ({
      line: first_line + index,
      self: 0,
      total: 0,
      ...figures.get(first_line + index),
      text,
    })) ?? sampled
  );
}

function heatColumn({ format }: Measure, id: "self" | "total", title: string, lines: readonly Line[]): Column<Line> {
  const most = lines.reduce((highest, line) => Math.max(highest, line.total), 0);
  const heat = (line: Line) => `color-mix(in srgb, var(--series-2) ${8 + 62 * share(line[id], most)}%, transparent)`;
  return {
    id,
    title,
    width: 92,
    numeric: true,
    cell: (line) =>
      line[id] > 0 && (
        <span class="heat" style={{ background: heat(line) }}>
          {format(line[id])}
        </span>
      ),
  };
}

function Lines({ source }: { source: Source }) {
  const { has_source } = useFile().session;
  const measure = useMeasure();
  const lines = linesOf(measure, source);
  const [heaviest] = [...lines].sort((left, right) => right.self - left.self || right.total - left.total);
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
      {source.text &&
        source.doubts.map((doubt) => (
          <p key={doubt} class="notice">
            {doubt}
          </p>
        ))}
      {source.text && lines.length < source.line_count && (
        <p class="notice">
          Lines {source.first_line} to {last} of {source.line_count}.
        </p>
      )}
      <Table
        key={source.name}
        label="Source lines"
        columns={[
          heatColumn(measure, "self", "Self", lines),
          heatColumn(measure, "total", "Total", lines),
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
  const { verb } = useMeasure();
  const asked = useAnswer("source", { ...useSampleQuery(), name, line: wholeNumber(usePlace().settings.line) });
  return (
    <Panel title={name} hint={`Self is what a line itself ${verb}. Total includes all that it calls.`} fills>
      <Answered asked={asked}>{(source) => <Lines source={source} />}</Answered>
    </Panel>
  );
}

function Files({ top }: { top: Top }) {
  const { source, order = "self" } = usePlace().settings;
  const measure = useMeasure();
  const files = top.rows.filter(({ file }) => file);
  const name = source ?? (files.find((row) => !isLibraryName(row.function ?? "")) ?? files[0])?.name;
  if (name === undefined)
    return <Empty title="No sample here has a source position">Remove a filter, or compile the program with -g.</Empty>;
  return (
    <div class="columns fills">
      <Listing name={name} />
      <div class="rows side">
        <Panel title="Files" fills>
          <Table<TopRow>
            label="Files"
            columns={[
              nameColumn<TopRow>("File"),
              measureColumn(measure, "self", "Self"),
              measureColumn(measure, "total", "Total", "inclusive_"),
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
  const asked = useAnswer("top", { ...useSampleQuery(), by: "file", inclusive: 1, limit: MOST_FILES });
  return <Answered asked={asked}>{(top) => <Files top={top} />}</Answered>;
}
