import { useAnswer } from "../../api/client";
import type { DiffFlameNode, DiffQuery } from "../../api/types";
import { type Call, CallFlame, CallFooter, FlameTools, flameQueryOf, type Reading } from "../../calls/CallFlame";
import { NothingSelected } from "../../calls/NothingSelected";
import { formatBytes, formatChange, share } from "../../format/units";
import { usePlace } from "../../state/navigation";
import { Change } from "../../table/cells";
import { growthFill } from "../../theme/colours";
import { Answered } from "../../ui/Answered";
import { Panel } from "../../ui/layout";

const GROWTH: Reading<Call<DiffFlameNode>> = {
  fillOf: (node, dark) => growthFill(share(node.new - node.old, Math.max(node.old, node.new)), dark),
  figureOf: (node) => formatChange(node.new - node.old),
  describe: (node) => (
    <>
      <b>
        <Change change={node.new - node.old} />
      </b>
      , from {formatBytes(node.old)} to {formatBytes(node.new)}
    </>
  ),
};

export function GrowthFlame({ query }: { query: DiffQuery }) {
  const asked = useAnswer("diff/flame", { ...query, ...flameQueryOf(usePlace().settings) });
  const hint = (
    <>
      <span class="growth">Red grew</span> and <span class="shrinkage">blue shrank</span>. A box's width is its bytes
      before and after together.
    </>
  );
  return (
    <Panel title="Growth by call stack" hint={hint} tools={<FlameTools />} fills>
      <Answered asked={asked}>
        {(flame) =>
          flame.nodes[0]?.total ? (
            <>
              <CallFlame label="Flame graph" flame={flame} reading={GROWTH} />
              <CallFooter flame={flame} reading={GROWTH} />
            </>
          ) : (
            <NothingSelected />
          )
        }
      </Answered>
    </Panel>
  );
}
