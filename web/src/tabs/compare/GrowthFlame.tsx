import { useAnswer } from "../../api/client";
import type { DiffFlameNode, DiffQuery } from "../../api/types";
import { type Call, CallFlame, CallFooter, FlameTools, flameQueryOf, type Reading } from "../../calls/CallFlame";
import { NothingSelected } from "../../calls/NothingSelected";
import { formatChange, share } from "../../format/units";
import { type Measure, useMeasure } from "../../state/measure";
import { usePlace } from "../../state/navigation";
import { Change } from "../../table/cells";
import { growthFill } from "../../theme/colours";
import { Answered } from "../../ui/Answered";
import { Panel } from "../../ui/layout";

function growthReading({ format }: Measure): Reading<Call<DiffFlameNode>> {
  return {
    fillOf: (node, dark) => growthFill(share(node.new - node.old, Math.max(node.old, node.new)), dark),
    figureOf: (node) => formatChange(node.new - node.old, format),
    describe: (node) => (
      <>
        <b>
          <Change change={node.new - node.old} format={format} />
        </b>
        , from {format(node.old)} to {format(node.new)}
      </>
    ),
  };
}

export function GrowthFlame({ query }: { query: DiffQuery }) {
  const asked = useAnswer("diff/flame", { ...query, ...flameQueryOf(usePlace().settings) });
  const reading = growthReading(useMeasure());
  const hint = (
    <>
      <span class="growth">Red grew</span> and <span class="shrinkage">blue shrank</span>. A box's width is before and
      after together.
    </>
  );
  return (
    <Panel title="Growth by call stack" hint={hint} tools={<FlameTools />} fills>
      <Answered asked={asked}>
        {(flame) =>
          flame.nodes[0]?.total ? (
            <>
              <CallFlame label="Flame graph" flame={flame} reading={reading} />
              <CallFooter flame={flame} reading={reading} />
            </>
          ) : (
            <NothingSelected />
          )
        }
      </Answered>
    </Panel>
  );
}
