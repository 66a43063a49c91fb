import { useEffect } from "preact/hooks";
import { useAnswers } from "../../api/client";
import type { DominatorNode } from "../../api/types";
import { formatBytes, formatCount } from "../../format/units";
import { amend, currentPlace, usePlace } from "../../state/navigation";
import { bytesColumn, countColumn, shareColumn } from "../../table/columns";
import { type Column, Table } from "../../table/Table";
import { Answered } from "../../ui/Answered";
import { GroupName } from "./Path";
import {
  isOutsideNotable,
  type Page,
  parsePages,
  picking,
  spellPage,
  spellPages,
  type TreeQuery,
  type TreeRow,
  treeRows,
  WHOLE_HEAP,
} from "./tree";

const INDENT = 14;
const DEEPEST_INDENT = 16;

function open(pages: readonly Page[]): void {
  amend({ open: spellPages([...parsePages(currentPlace().settings.open), ...pages]) });
}

function close({ node }: Page): void {
  amend({ open: spellPages(parsePages(currentPlace().settings.open).filter((page) => page.node !== node)) });
}

function toggle(row: TreeRow): void {
  if (row.expanded) close(row.page);
  else if (row.node?.child_count !== 0) open([row.page]);
}

function RowName({ row }: { row: TreeRow }) {
  const { node, expanded } = row;
  return (
    <>
      <span class="twisty" style={{ marginLeft: `${Math.min(row.depth, DEEPEST_INDENT) * INDENT}px` }}>
        {node && node.child_count > 0 && (
          <button
            type="button"
            class="plain"
            tabIndex={-1}
            aria-label={`Expand ${node.name}`}
            aria-expanded={expanded}
            onClick={() => toggle(row)}
          />
        )}
      </span>
      {node ? (
        <GroupName {...node} />
      ) : (
        <button type="button" class="plain muted" onClick={() => toggle(row)}>
          Show more of the other {formatCount(row.hidden ?? 0)}
        </button>
      )}
    </>
  );
}

export const OUTSIDE_HINT = "Buffers outside the heap, such as those of bigarrays";

export const ALONE_HINT = "What nothing else reaches, and so would be freed if this owner went away";
export const REACHES_HINT = "All that it keeps alive, counting what others own";

function figureColumn(
  title: string,
  hint: string,
  bytesOf: (node: DominatorNode) => number | undefined,
): Column<TreeRow> {
  function cell({ node }: TreeRow): string {
    const bytes = node && bytesOf(node);
    return bytes === undefined ? "" : formatBytes(bytes);
  }
  return { id: title.toLowerCase(), title, hint, width: 84, numeric: true, cell };
}

const OF_DOMINATORS: Column<TreeRow>[] = [
  figureColumn("Self", "The size of these blocks alone", (node) => node.self_bytes || undefined),
  countColumn("blocks", "Blocks", (row) => row.blocks, "All the blocks that it retains"),
];

const OF_OWNERS: Column<TreeRow>[] = [
  figureColumn("Alone", ALONE_HINT, (node) => node.exclusive_bytes),
  figureColumn("Reaches", REACHES_HINT, (node) => node.reachable_bytes),
];

function columnsOf(whole: DominatorNode, { by }: TreeQuery): Column<TreeRow>[] {
  const outside = bytesColumn<TreeRow>("outside", "Outside", (row) => row.outside_bytes, OUTSIDE_HINT);
  return [
    { id: "name", title: by ? "Owner" : "Held by", cell: (row) => <RowName row={row} /> },
    bytesColumn("bytes", by ? "Owns" : "Retained", (row) => row.bytes),
    shareColumn("share", (row) => row.bytes, whole.bytes),
    ...(isOutsideNotable(whole.bytes, whole.outside_bytes) ? [outside] : []),
    ...(by ? OF_OWNERS : OF_DOMINATORS),
  ];
}

interface DominatorTableProps {
  query: TreeQuery;
  picked: number | undefined;
  /** To the picked node, which the tree opens to. */
  path: readonly DominatorNode[] | undefined;
}

export function DominatorTable({ query, picked, path }: DominatorTableProps) {
  const pages = [{ node: WHOLE_HEAP, offset: 0 }, ...parsePages(usePlace().settings.open)];
  const asked = useAnswers(
    "heap/children",
    pages.map(({ node, offset }) => ({ ...query, node: node || undefined, offset: offset || undefined })),
  );
  useEffect(() => path && open(path.slice(0, -1).map(({ id }) => ({ node: id, offset: 0 }))), [path]);

  const loaded = pages.flatMap((page, index) =>
    asked[index]?.answer ? [[spellPage(page), asked[index].answer] as const] : [],
  );
  const rows = treeRows(new Map(loaded));
  const problem = asked.slice(1).find((page) => page.problem)?.problem;
  const selected = rows.find(({ node }) => node && node.id === picked);
  const below = selected && rows[rows.indexOf(selected) + 1];
  const pick = (node: number | undefined) => amend(picking(query, node));
  const keys = {
    ArrowRight: () => selected && (selected.expanded ? pick(below?.node?.id) : toggle(selected)),
    ArrowLeft: () => selected && (selected.expanded ? toggle(selected) : pick(selected.node?.parent || picked)),
  };
  return (
    <Answered asked={{ ...asked[0], busy: asked.some(({ busy }) => busy) }}>
      {({ node: whole }) => (
        <>
          {problem && <p class="notice">Some rows cannot be expanded. {problem.explanation}</p>}
          <Table
            label={query.by ? "Owners" : "Dominator tree"}
            columns={columnsOf(whole, query)}
            rows={rows}
            keyOf={({ key }) => key}
            foot={[
              {
                name: "Total",
                bytes: formatBytes(whole.bytes),
                outside: formatBytes(whole.outside_bytes),
                blocks: formatCount(whole.blocks),
              },
            ]}
            selected={selected?.key}
            onSelect={(row) => (row.node ? pick(row.node.id) : toggle(row))}
            onOpen={toggle}
            keys={keys}
          />
        </>
      )}
    </Answered>
  );
}
