import { useAnswer } from "../../api/client";
import { useMeasure } from "../../state/measure";
import { usePlace } from "../../state/navigation";
import { useSampleQuery } from "../../state/query";
import { Answered } from "../../ui/Answered";
import { Panel } from "../../ui/layout";
import { CallFlame, CallFooter, FlameTools, flameQueryOf, readingOf } from "../CallFlame";
import { NothingSelected } from "../NothingSelected";

export function FlameView() {
  const query = { ...useSampleQuery(), ...flameQueryOf(usePlace().settings) };
  const asked = useAnswer("flame", query);
  const measure = useMeasure();
  const wider = `Wider is more ${measure.title.toLowerCase()}; the standard library is grey.`;
  const hint = query.direction
    ? `The top row has the innermost functions, and under each are its callers. ${wider}`
    : `Under each function are those that it calls. ${wider}`;
  return (
    <Panel title="Flame graph" hint={hint} tools={<FlameTools />} fills>
      <Answered asked={asked}>
        {(flame) =>
          flame.nodes[0]?.total ? (
            <>
              <CallFlame label="Flame graph" flame={flame} reading={readingOf(flame, measure)} />
              <CallFooter flame={flame} reading={readingOf(flame, measure)} />
            </>
          ) : (
            <NothingSelected />
          )
        }
      </Answered>
    </Panel>
  );
}
