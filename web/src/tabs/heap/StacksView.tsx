import { useAnswer } from "../../api/client";
import type { SnapshotQuery } from "../../api/types";
import { CallFlame, CallFooter, FlameTools, flameQueryOf, readingOf } from "../../calls/CallFlame";
import { BYTES } from "../../state/measure";
import { go, linkHere, usePlace } from "../../state/navigation";
import { wholeNumber } from "../../state/place";
import { NO_NODES } from "../../state/query";
import { Answered } from "../../ui/Answered";
import { Chip } from "../../ui/controls";
import { Empty, Panel } from "../../ui/layout";
import { byOwner, picking, type TreeQuery } from "./tree";

export function StacksView({ query: snapshot }: { query: SnapshotQuery }) {
  const { settings } = usePlace();
  const holder = wholeNumber(settings.holder);
  const query: TreeQuery = holder && settings.tree ? byOwner(snapshot, settings) : snapshot;
  const asked = useAnswer("heap/flame", { ...query, holder, ...flameQueryOf(settings) });
  const path = useAnswer("heap/selection", holder ? { ...query, node: holder } : undefined).answer?.path;
  const tools = (
    <>
      {path && (
        <Chip
          onRemove={() => go({ ...NO_NODES, holder: undefined })}
        >{`${query.by ? "Owned" : "Retained"} by ${path.map(({ name }) => name).join(" → ")}`}</Chip>
      )}
      {holder && (
        <a href={linkHere({ ...NO_NODES, ...picking(query, holder), holder: undefined, tree: undefined })}>
          Show in the tree
        </a>
      )}
      <FlameTools />
    </>
  );
  return (
    <Panel
      title="Allocation stacks"
      hint="The calls that allocated the snapshot's blocks, estimated from its samples. Wider is more bytes."
      tools={tools}
      fills
    >
      <Answered asked={asked}>
        {(flame) =>
          flame.nodes[0]?.total ? (
            <>
              <CallFlame label="Flame graph" flame={flame} reading={readingOf(flame, BYTES)} />
              <CallFooter flame={flame} reading={readingOf(flame, BYTES)} withoutFilters />
            </>
          ) : (
            <Empty title="None of these blocks was sampled">A higher --rate may tell who allocated them.</Empty>
          )
        }
      </Answered>
    </Panel>
  );
}
