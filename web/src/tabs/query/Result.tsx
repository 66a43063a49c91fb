import { useMemo } from "preact/hooks";
import { useAnswer } from "../../api/client";
import type { QueryResult, SnapshotQuery } from "../../api/types";
import { formatCounted } from "../../format/units";
import { type Column, Table } from "../../table/Table";
import { Answered } from "../../ui/Answered";
import { linkToInspector } from "../heap/inspector/link";
import { type Cell, cellText, isLink, layOut } from "./cells";

function Value({ cell, hasIds, moment }: { cell: Cell; hasIds: boolean; moment: string | undefined }) {
  const text = cellText(cell, hasIds);
  if (isLink(cell, hasIds)) return <a href={linkToInspector(Number(cell), { snapshot: moment })}>{text}</a>;
  if (typeof cell !== "string") return <span class={cell === null ? "muted" : undefined}>{text}</span>;
  return (
    <span class="code code-name" title={text}>
      {text}
    </span>
  );
}

/** `moment` names the snapshot in which the result's ids are valid. */
function Rows({ result, moment }: { result: QueryResult; moment: string | undefined }) {
  const columns = useMemo(
    () =>
      layOut(result).map(
        ({ hasIds, ...layout }, index): Column<{ number: number; cells: Cell[] }> => ({
          id: String(index),
          ...layout,
          cell: ({ cells }) => <Value cell={cells[index] ?? null} hasIds={hasIds} moment={moment} />,
        }),
      ),
    [result, moment],
  );
  const rows = useMemo(() => result.rows.map((cells, number) => ({ number, cells })), [result]);
  const count = formatCounted(rows.length, "row");
  return (
    <>
      <Table label="Rows" columns={columns} rows={rows} keyOf={({ number }) => String(number)} />
      <footer class="muted">
        {result.more_rows ? `The first ${count}. There are more, which “holdfast query” prints.` : count}
      </footer>
    </>
  );
}

export function Result({ query, sql }: { query: SnapshotQuery; sql: string }) {
  const asked = useAnswer("query", { ...query, sql });
  return <Answered asked={asked}>{(result) => <Rows result={result} moment={query.at} />}</Answered>;
}
