import { useAnswer } from "../../api/client";
import type { HeapRow, SnapshotQuery } from "../../api/types";
import { Search } from "../../calls/CallFlame";
import { follow, go, linkHere, usePlace } from "../../state/navigation";
import { oneOf, unlessFirst } from "../../state/place";
import { Answered } from "../../ui/Answered";
import { Chip, Segments } from "../../ui/controls";
import { CodeName, Panel } from "../../ui/layout";
import { HEAP_GROUPINGS, HeapTable, keyOfRow, namedRows, useHeapGroupings } from "./HeapTable";
import { InspectButton } from "./inspector/InspectButton";
import { useLinkToAllocations } from "./SelectionPanel";
import { demotedIn, picking } from "./tree";

const MOST_ROWS = 1000;

function isOwner(row: HeapRow): boolean {
  return row.exclusive_bytes !== undefined;
}

function linkOfRow(row: HeapRow): string {
  const { node, selector } = row;
  if (isOwner(row)) return linkHere({ view: undefined, owner: selector ?? undefined, under: undefined });
  if (node !== undefined) return linkHere({ ...picking({}, node), under: undefined });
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
      {row.selector && <InspectButton name={row.selector} />}
      {(row.selector || row.node !== undefined) && (
        <a class="button primary" href={linkOfRow(row)}>
          {row.node === undefined && !isOwner(row) ? "Who holds it?" : "What does it hold?"}
        </a>
      )}
    </>
  );
}

export function GroupsView({ query }: { query: SnapshotQuery }) {
  const { settings } = usePlace();
  const by = oneOf(settings.by, HEAP_GROUPINGS);
  const { under } = settings;
  const demote = under || by.id === "owner" ? demotedIn(settings) : [];
  const asked = useAnswer("heap", { ...query, under, demote, by: unlessFirst(by, HEAP_GROUPINGS), limit: MOST_ROWS });
  const groupings = useHeapGroupings(query);
  const tools = (
    <>
      {under && <Chip onRemove={() => go({ under: undefined })}>{`Owned by ${under.replace(/^owner:/, "")}`}</Chip>}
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
