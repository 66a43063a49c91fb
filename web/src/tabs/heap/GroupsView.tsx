import { useAnswer } from "../../api/client";
import type { HeapRow, SnapshotQuery } from "../../api/types";
import { Search } from "../../calls/CallFlame";
import { follow, go, linkHere, usePlace } from "../../state/navigation";
import { oneOf, unlessFirst } from "../../state/place";
import { Answered } from "../../ui/Answered";
import { Segments } from "../../ui/controls";
import { CodeName, Panel } from "../../ui/layout";
import { HEAP_GROUPINGS, HeapTable, keyOfRow, namedRows, useHeapGroupings } from "./HeapTable";
import { useLinkToAllocations } from "./SelectionPanel";

const MOST_ROWS = 1000;

function linkOfRow({ node, selector }: HeapRow): string {
  if (node !== undefined) return linkHere({ view: undefined, picked: node });
  return linkHere({ view: "why", pattern: selector ?? undefined });
}

function RowActions({ row }: { row: HeapRow | undefined }) {
  const linkOf = useLinkToAllocations();
  if (!row) return <span class="hint">Click a row to select it, and a heading to sort.</span>;
  const allocations = row.function && linkOf(row.function);
  return (
    <>
      <CodeName name={row.name} />
      <span class="spacer" />
      {allocations && (
        <a class="button" href={allocations}>
          Callers and callees
        </a>
      )}
      <a class="button primary" href={linkOfRow(row)}>
        {row.node === undefined ? "Who holds it?" : "What does it hold?"}
      </a>
    </>
  );
}

export function GroupsView({ query }: { query: SnapshotQuery }) {
  const { settings } = usePlace();
  const by = oneOf(settings.by, HEAP_GROUPINGS);
  const asked = useAnswer("heap", { ...query, by: unlessFirst(by, HEAP_GROUPINGS), limit: MOST_ROWS });
  const groupings = useHeapGroupings(query);
  const tools = (
    <>
      <Segments label="Group by" options={groupings} value={by.id} onChange={(id) => go({ by: id, row: undefined })} />
      <Search label="Find a name" />
    </>
  );
  const precision = asked.answer?.exact === false ? " Estimated from samples." : "";
  return (
    <Panel title="Table" hint={by.hint + precision} tools={tools} fills>
      <Answered asked={asked}>
        {(heap) => (
          <>
            <HeapTable heap={heap} onOpen={(row) => follow(linkOfRow(row))} />
            <footer>
              <RowActions row={namedRows(heap).find((row) => keyOfRow(row) === settings.row)} />
            </footer>
          </>
        )}
      </Answered>
    </Panel>
  );
}
