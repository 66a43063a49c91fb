import { useMemo } from "preact/hooks";
import { useAnswer } from "../../api/client";
import type { Flame } from "../../api/types";
import { matchesSearch } from "../../format/names";
import { useMeasure } from "../../state/measure";
import { amend, usePlace } from "../../state/navigation";
import { useSampleQuery } from "../../state/query";
import { shareColumn } from "../../table/columns";
import { Table } from "../../table/Table";
import { Answered } from "../../ui/Answered";
import { CodeName, Panel } from "../../ui/layout";
import { type Call, Search, useCalls } from "../CallFlame";
import { linkToFunction } from "../links";
import { NothingSelected } from "../NothingSelected";
import { StackList } from "../StackList";
import { weightColumn, weightFootRow } from "../sites";
import { type HotPath, hotPaths } from "./paths";

const LEAST_SHARE = 0.005;
const CALLERS_IN_A_ROW = 8;

function PathName({ calls: [first, ...callers], scatters }: HotPath<Call>) {
  const chain = callers.slice(0, CALLERS_IN_A_ROW).map(({ name }) => `< ${name}`);
  if (scatters && callers.length <= CALLERS_IN_A_ROW) chain.push("< various others");
  return <CodeName name={first?.name ?? ""} position={chain.join(" ")} />;
}

function Paths({ flame }: { flame: Flame }) {
  const { row, search = "" } = usePlace().settings;
  const measure = useMeasure();
  const calls = useCalls(flame);
  const paths = useMemo(() => hotPaths(calls, LEAST_SHARE), [calls]);
  const rows = paths.filter((path) => path.calls.some(({ name }) => matchesSearch(name, search)));
  const selected = rows.find(({ id }) => String(id) === row) ?? rows[0];
  const total = calls[0]?.total ?? 0;
  const rest = rows.reduce((left, { weight }) => left - weight, total);
  return (
    <div class="columns fills">
      <Panel
        title="Hot paths"
        hint="The longest chains of calls that each account for 0.5% or more. No sample is in two."
        tools={<Search label="Find a function" />}
        fills
      >
        <Table<HotPath<Call>>
          label="Hot paths"
          columns={[
            { id: "name", title: "Function < its callers", cell: (path) => <PathName {...path} /> },
            weightColumn(measure, flame, ({ weight }) => weight),
            shareColumn("share", ({ weight }) => weight, total),
          ]}
          rows={rows}
          keyOf={({ id }) => String(id)}
          foot={[
            ...(rest > 0 ? [weightFootRow(measure, flame, "All others", rest, total)] : []),
            weightFootRow(measure, flame, "Total", total, total),
          ]}
          selected={selected && String(selected.id)}
          onSelect={({ id }) => amend({ row: id })}
        />
      </Panel>
      <div class="rows side">
        <Panel title="The selected path" hint="Each is called by the one below." fills>
          <div class="panel-body">
            <StackList frames={selected?.calls ?? []} linkOf={(name) => linkToFunction(name, {}, measure)} />
          </div>
        </Panel>
      </div>
    </div>
  );
}

export function PathsView() {
  const asked = useAnswer("flame", { ...useSampleQuery(), direction: "callers" });
  return (
    <Answered asked={asked}>
      {(flame) => (flame.nodes[0]?.total ? <Paths flame={flame} /> : <NothingSelected />)}
    </Answered>
  );
}
