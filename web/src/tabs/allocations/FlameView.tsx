import { useAnswer } from "../../api/client";
import { byteReading, CallFlame, CallFooter, FlameTools, flameQueryOf } from "../../calls/CallFlame";
import { NothingSelected } from "../../calls/NothingSelected";
import { usePlace } from "../../state/navigation";
import { useAllocationQuery } from "../../state/query";
import { Answered } from "../../ui/Answered";
import { Panel } from "../../ui/layout";

export function FlameView() {
  const query = { ...useAllocationQuery(), ...flameQueryOf(usePlace().settings) };
  const asked = useAnswer("flame", query);
  const hint = query.direction
    ? "The top row allocates. Under each function are its callers. Wider is more bytes."
    : "Under each function are those that it calls. Wider is more bytes; the standard library is grey.";
  return (
    <Panel title="Flame graph" hint={hint} tools={<FlameTools />} fills>
      <Answered asked={asked}>
        {(flame) =>
          flame.nodes[0]?.total ? (
            <>
              <CallFlame label="Flame graph" flame={flame} reading={byteReading(flame)} />
              <CallFooter flame={flame} reading={byteReading(flame)} />
            </>
          ) : (
            <NothingSelected />
          )
        }
      </Answered>
    </Panel>
  );
}
