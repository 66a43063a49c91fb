import { useAnswer } from "../../api/client";
import type { SnapshotQuery } from "../../api/types";
import { Answered } from "../../ui/Answered";
import { Facts } from "../../ui/layout";

const FUNCTIONS = [
  ["path(id)", "how a block's owner reaches it"],
  ["printed(id, width)", "its value, or without contents its shape"],
  ["REGEXP", "whether a pattern matches"],
] as const;

const described = (name: unknown, meaning: unknown) => [String(name), String(meaning)] as const;

/** The tables as the server describes them. */
export function Reference({ query }: { query: SnapshotQuery }) {
  const asked = useAnswer("query", { ...query, sql: "SELECT table_name, name, meaning FROM columns" });
  return (
    <section class="panel side query-reference" aria-label="Tables">
      <header>
        <h2>Tables and functions</h2>
      </header>
      <div class="panel-body">
        <Answered asked={asked}>
          {({ rows }) =>
            [...new Set(rows.map(([table]) => table))].map((table, index) => (
              <details key={table} open={index === 0}>
                <summary class="code">{table}</summary>
                <Facts items={rows.filter((row) => row[0] === table).map((row) => described(row[1], row[2]))} />
              </details>
            ))
          }
        </Answered>
        <h3>Functions</h3>
        <Facts items={FUNCTIONS} />
      </div>
    </section>
  );
}
