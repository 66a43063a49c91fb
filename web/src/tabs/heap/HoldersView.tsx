import { useMemo } from "preact/hooks";
import { useAnswer } from "../../api/client";
import type { DominatorNode, Icicle, SnapshotQuery } from "../../api/types";
import { ZoomOut } from "../../calls/CallFlame";
import { FlameGraph } from "../../flame/FlameGraph";
import { formatBytes, formatCount, formatCounted, formatShare } from "../../format/units";
import { amend, go, usePlace } from "../../state/navigation";
import { wholeNumber } from "../../state/place";
import { groupFill, neutralFill } from "../../theme/colours";
import { Answered } from "../../ui/Answered";
import { Panel } from "../../ui/layout";
import { DominatorTable } from "./DominatorTable";
import { Demotions, OwnerPanel } from "./OwnerPanel";
import { GroupName } from "./Path";
import { SelectionPanel } from "./SelectionPanel";
import { byOwner, heaviestHolder, icicleNodes, picking, type TreeQuery, weightOf } from "./tree";

function figureOfNode({ count, bytes, outside_bytes }: DominatorNode): string {
  const sizes = [bytes > 0 && formatBytes(bytes), outside_bytes > 0 && `${formatBytes(outside_bytes)} outside`];
  return `${count > 1 ? `× ${formatCount(count)}   ` : ""}${sizes.filter(Boolean).join(" + ")}`;
}

function NodeTooltip({ node, whole, verb }: { node: DominatorNode; whole: number; verb: string }) {
  return (
    <>
      <span class="toolbar">
        <GroupName {...node} />
      </span>
      <span>
        {verb} <b>{formatBytes(weightOf(node))}</b> ({formatShare(weightOf(node), whole)}) in{" "}
        {formatCounted(node.blocks, "block")}
      </span>
      {node.outside_bytes > 0 && <span>{formatBytes(node.outside_bytes)} of that is outside the heap</span>}
    </>
  );
}

function HeapIcicle({ query, whole, picked }: { query: TreeQuery; whole: Icicle; picked: number | undefined }) {
  const zoomed = wholeNumber(usePlace().settings.node);
  const zoomQuery = zoomed ? { ...query, node: zoomed } : undefined;
  const below = useAnswer("heap/icicle", zoomQuery).answer?.nodes;
  const above = useAnswer("heap/selection", zoomQuery).answer?.path;
  const nodes = useMemo(() => {
    const isDetailed = below && above && below[0]?.id === above.at(-1)?.id;
    return icicleNodes(isDetailed ? [...whole.nodes.slice(0, 1), ...above.slice(0, -1), ...below] : whole.nodes);
  }, [whole, below, above]);
  return (
    <FlameGraph
      label={query.by ? "Owned sizes" : "Retained sizes"}
      nodes={nodes}
      fillOf={({ parent, root, name }, dark) => (parent < 0 ? neutralFill(dark) : groupFill(root, name, dark))}
      figureOf={({ source }) => figureOfNode(source)}
      zoomed={zoomed}
      onZoom={(node) => go({ node: node?.id })}
      selected={picked}
      onSelect={({ id }) => amend(picking(query, id))}
      tooltip={({ source }) => (
        <NodeTooltip node={source} whole={nodes[0]?.total ?? 0} verb={query.by ? "Owns" : "Retains"} />
      )}
    />
  );
}

export function HoldersView({ query }: { query: SnapshotQuery }) {
  const { settings } = usePlace();
  const icicle = useAnswer("heap/icicle", query);
  const picked = wholeNumber(settings.picked) ?? (icicle.answer && heaviestHolder(icicle.answer.nodes));
  const selection = useAnswer(
    "heap/selection",
    picked === undefined ? undefined : { ...query, node: picked || undefined },
  );
  return (
    <div class="columns fills">
      <div class="rows holders">
        <Panel
          title="Retained sizes"
          hint="Each box alone keeps alive what is under it. Double-click to zoom."
          tools={<ZoomOut />}
        >
          <Answered asked={icicle}>{(whole) => <HeapIcicle query={query} whole={whole} picked={picked} />}</Answered>
        </Panel>
        <Panel title="Dominator tree" hint="Retained is what would be freed if that row alone went away." fills>
          <DominatorTable query={query} picked={picked} path={selection.answer?.path} />
        </Panel>
      </div>
      <div class="rows side">
        <SelectionPanel query={query} asked={selection} />
      </div>
    </div>
  );
}

/** Opens on the owner that the setting `owner` selects, or else on the largest. */
export function OwnersView({ query: snapshot }: { query: SnapshotQuery }) {
  const { settings } = usePlace();
  const query = byOwner(snapshot, settings);
  const icicle = useAnswer("heap/icicle", query);
  const nodes = icicle.answer?.nodes;
  const named = settings.owner ? nodes?.find(({ selector }) => selector === settings.owner) : nodes?.[1];
  const known = wholeNumber(settings.picked) ?? named?.id;
  const subject = known === undefined ? { under: settings.owner } : { node: known || undefined };
  const selection = useAnswer("heap/selection", nodes && { ...query, ...subject });
  const picked = known ?? selection.answer?.node.id;
  return (
    <div class="columns fills">
      <div class="rows holders">
        <Panel title="Owned sizes" hint="Each block is under one owner. Double-click to zoom." tools={<ZoomOut />}>
          <Answered asked={icicle}>{(whole) => <HeapIcicle query={query} whole={whole} picked={picked} />}</Answered>
        </Panel>
        <Panel
          title="Owners"
          hint="A block belongs to the most specific root that reaches it."
          tools={<Demotions />}
          fills
        >
          <DominatorTable query={query} picked={picked} path={selection.answer?.path} />
        </Panel>
      </div>
      <div class="rows side">
        <OwnerPanel query={query} asked={selection} />
      </div>
    </div>
  );
}
