/* One function in the middle: its callers grow upwards from it, and its callees downwards. */

import { useMemo } from "preact/hooks";
import { type Asked, useAnswer } from "../../api/client";
import type { Flame } from "../../api/types";
import { layOut, rowCount } from "../../flame/layout";
import { sourceSpelling } from "../../format/names";
import { amountInFlame, useMeasure } from "../../state/measure";
import { usePlace } from "../../state/navigation";
import { wholeNumber } from "../../state/place";
import { changeQuery, useSampleQuery } from "../../state/query";
import { nameColumn, shareColumn } from "../../table/columns";
import { Table } from "../../table/Table";
import { Answered } from "../../ui/Answered";
import { CodeName, Empty, Panel } from "../../ui/layout";
import { type Call, CallFlame, CallFooter, readingOf, Search, useCalls, ZoomOut } from "../CallFlame";
import { FunctionActions } from "../FunctionActions";
import { NothingSelected } from "../NothingSelected";
import { positionOfSite, weightColumn, weightFootRow } from "../sites";

const TALLEST_WING = 14;

/** The next calls from the zoomed one. `own` names the part that goes no further. */
function Neighbours({ flame, title, own }: { flame: Flame; title: string; own: string }) {
  const measure = useMeasure();
  const calls = useCalls(flame);
  const { total = 0, self = 0 } = calls[flame.zoomed] ?? {};
  const rows = calls.filter(({ parent }) => parent === flame.zoomed);
  const rest = rows.reduce((left, row) => left - row.total, total - self);
  const parts: [string, number][] = [
    [own, self],
    ["All others", rest],
    ["Total", total],
  ];
  return (
    <Table<Call>
      label={title}
      columns={[
        nameColumn<Call>(title),
        weightColumn(measure, flame, (row) => row.total),
        shareColumn("share", (row) => row.total, total, 116),
      ]}
      rows={rows}
      keyOf={({ id }) => String(id)}
      foot={parts
        .filter(([, samples]) => samples > 0)
        .map(([name, samples]) => weightFootRow(measure, flame, name, samples, total))}
      onOpen={({ name }) => changeQuery({ function: name })}
    />
  );
}

function Middle({ name, flame }: { name: string; flame: Flame }) {
  const { format } = useMeasure();
  const [root] = useCalls(flame);
  return (
    <div class="middle-function">
      <CodeName name={name} position={root && positionOfSite(root)} />
      <b class="spacer">{format(amountInFlame(flame, root?.total ?? 0))}</b>
      <FunctionActions {...root} name={name} inMiddle />
    </div>
  );
}

/** One of the two graphs. The deeper gets more of the height. */
function Wing({ asked, callers }: { asked: Asked<Flame>; callers?: boolean }) {
  const measure = useMeasure();
  const depth = useMemo(() => rowCount(layOut(asked.answer?.nodes ?? [], undefined)), [asked.answer]);
  const side = callers ? ({ label: "Callers", prefix: "caller-", upward: true } as const) : { label: "Callees" };
  return (
    <div class="wing" style={{ flexGrow: Math.min(depth, TALLEST_WING) }}>
      <Answered asked={asked}>
        {(flame) => <CallFlame {...side} flame={flame} reading={readingOf(flame, measure)} withoutRoot />}
      </Answered>
    </div>
  );
}

function Butterfly({ name }: { name: string }) {
  const { settings } = usePlace();
  const measure = useMeasure();
  const query = { ...useSampleQuery(), function: name };
  const [caller, callee] = [wholeNumber(settings["caller-node"]), wholeNumber(settings.node)];
  const callers = useAnswer("flame", { ...query, direction: "callers", node: caller, opposite: callee });
  const callees = useAnswer("flame", { ...query, node: callee, opposite: caller });
  const picked = settings["caller-picked"]
    ? { flame: callers.answer, prefix: "caller-" as const }
    : { flame: callees.answer };
  if (callees.answer && !callees.answer.nodes[0]?.total) {
    return (
      <Empty title={`No sample here is inside ${sourceSpelling(name)}`}>
        Choose another moment, or remove a filter.
      </Empty>
    );
  }
  return (
    <div class="columns fills">
      <Panel
        title="Callers and callees"
        hint="Its callers rise above the function. What it calls hangs below. Zooming one side narrows the other."
        tools={
          <>
            <ZoomOut />
            <Search label="Find a function" />
          </>
        }
        fills
      >
        {!callees.problem && <Wing asked={callers} callers />}
        {callees.answer && <Middle name={name} flame={callees.answer} />}
        <Wing asked={callees} />
        {picked.flame && (
          <CallFooter flame={picked.flame} reading={readingOf(picked.flame, measure)} prefix={picked.prefix} />
        )}
      </Panel>
      <div class="rows side">
        <Panel title="Called by" hint="Click one to put it in the middle." fills>
          <Answered asked={callers}>{(flame) => <Neighbours flame={flame} title="Caller" own="No caller" />}</Answered>
        </Panel>
        <Panel title="Calls" fills>
          <Answered asked={callees}>
            {(flame) => <Neighbours flame={flame} title="Callee" own="Its own code" />}
          </Answered>
        </Panel>
      </div>
    </div>
  );
}

/** Until the user chooses a function, the one with the most samples. */
export function FunctionView() {
  const chosen = usePlace().settings.function;
  const query = useSampleQuery();
  const top = useAnswer("top", chosen ? undefined : { ...query, limit: 1 });
  if (chosen) return <Butterfly name={chosen} />;
  return (
    <Answered asked={top}>
      {({ rows: [first] }) => (first ? <Butterfly name={first.name} /> : <NothingSelected />)}
    </Answered>
  );
}
