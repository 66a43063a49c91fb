/* For a node of a tree: who holds it, and who allocated what is under it. */
import type { Asked } from "../../api/client";
import type { Selection } from "../../api/types";
import { linkToFunction } from "../../calls/links";
import { StackList } from "../../calls/StackList";
import { formatBytes, formatCounted } from "../../format/units";
import { useFile } from "../../state/file";
import { snapshotFor } from "../../state/moments";
import { linkHere, usePlace } from "../../state/navigation";
import { NO_FILTERS } from "../../state/query";
import { Answered } from "../../ui/Answered";
import { CodeName, Panel } from "../../ui/layout";
import { InspectButton } from "./inspector/InspectButton";
import { Path, SiteName } from "./Path";
import { picking, type TreeQuery, WHOLE_HEAP, weightOf } from "./tree";

/** The way back from the heap: a function's allocations that are live at the snapshot. Undefined if there are none. */
export function useLinkToAllocations(): (name: string) => string | undefined {
  const { info } = useFile();
  const { settings } = usePlace();
  const at = snapshotFor(info, settings.snapshot ?? settings.at)?.moment;
  return (name) => info.allocations && linkToFunction(name, { ...NO_FILTERS, at });
}

function Stack({ stack, first }: { stack: Selection["stacks"][number]; first: boolean }) {
  const linkOf = useLinkToAllocations();
  const frames = stack.frames.map((frame) => ({ ...frame, name: frame.function }));
  return (
    <details class="stack" open={first}>
      <summary>
        <CodeName
          name={stack.frames
            .slice(0, 3)
            .map((frame) => frame.function)
            .join(" < ")}
        />
        <b>{formatBytes(stack.bytes)}</b>
      </summary>
      <StackList frames={frames} further={stack.depth - frames.length} linkOf={linkOf} />
    </details>
  );
}

export function Origins({ query, selection }: { query: TreeQuery; selection: Selection }) {
  const { node, sites, stacks, exact, samples } = selection;
  const linkOf = useLinkToAllocations();
  if (samples === 0)
    return <p class="muted">None of these blocks was sampled. A higher --rate may tell who allocated them.</p>;
  return (
    <>
      <ul class="sites" aria-label="Allocated by">
        {sites.map((site, index) => (
          <li key={index}>
            <a href={linkOf(site.function)}>
              <SiteName site={site.name} />
            </a>
            <b>{formatBytes(site.bytes)}</b>
          </li>
        ))}
      </ul>
      {!exact && <p class="hint">Estimated from {formatCounted(samples, "sample")}.</p>}
      <h3>Allocation stacks</h3>
      {stacks.map((stack, index) => (
        <Stack key={`${node.id} ${index}`} stack={stack} first={index === 0} />
      ))}
      <a
        href={linkHere({
          view: "stacks",
          tree: query.by,
          holder: node.id || undefined,
          node: undefined,
          picked: undefined,
        })}
      >
        All of them, as a flame graph →
      </a>
    </>
  );
}

export function SelectedPath({ query, selection }: { query: TreeQuery; selection: Selection }) {
  const links = selection.path.map((node) => ({
    ...node,
    figure: formatBytes(weightOf(node)),
    href: linkHere(picking(query, node.id)),
  }));
  const { id, selector } = selection.node;
  return (
    <>
      <Path links={links} />
      {id !== WHOLE_HEAP && (
        <div class="inspect-selection">
          <InspectButton name={selector ?? `node:${id}`} tree={selector ? undefined : query.by} />
        </div>
      )}
    </>
  );
}

export function SelectionPanel({ query, asked }: { query: TreeQuery; asked: Asked<Selection> }) {
  return (
    <Panel title="Why it is alive" hint="From the root to the selection." fills>
      <Answered asked={asked}>
        {(selection) => (
          <div class="panel-body">
            <SelectedPath query={query} selection={selection} />
            <h3>What it retains was allocated by</h3>
            <Origins query={query} selection={selection} />
          </div>
        )}
      </Answered>
    </Panel>
  );
}
