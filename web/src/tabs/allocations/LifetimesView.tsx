import { useAnswer } from "../../api/client";
import type { LifetimeSite, Lifetimes } from "../../api/types";
import { linkToFunction } from "../../calls/links";
import { NothingSelected } from "../../calls/NothingSelected";
import { GroupingChoice, groupingOf, SITE_GROUPINGS } from "../../calls/sites";
import { formatBytes, formatDuration, formatShare, formatShares } from "../../format/units";
import { amend, follow, usePlace } from "../../state/navigation";
import { unlessFirst } from "../../state/place";
import { useSampleQuery } from "../../state/query";
import { bytesColumn, nameColumn } from "../../table/columns";
import { type Column, Table } from "../../table/Table";
import { Answered } from "../../ui/Answered";
import { Panel, Swatch } from "../../ui/layout";
import { FATES } from "./fates";
import { FateBar, Histogram } from "./Histogram";

const COLUMNS: readonly Column<LifetimeSite>[] = [
  bytesColumn("bytes", "Allocated", (site) => site.bytes),
  {
    id: "fates",
    title: "What became of it",
    width: 200,
    cell: (site) => (
      <span class="fates">
        <FateBar fates={site} />
      </span>
    ),
  },
  bytesColumn("promoted", "Promoted", (site) => site.promoted, "Copied from the minor heap to the major heap"),
  {
    id: "survival",
    title: "Share",
    hint: "The share of its bytes that were promoted",
    width: 72,
    numeric: true,
    sortBy: (site) => site.promoted / site.bytes,
    cell: (site) => formatShare(site.promoted, site.bytes),
  },
  { ...bytesColumn("never_collected", "Never collected", (site: LifetimeSite) => site.never_collected), width: 130 },
  {
    id: "mean",
    title: "Mean lifetime",
    hint: "Of the blocks that were collected, weighted by their bytes",
    width: 124,
    numeric: true,
    sortBy: (site) => site.mean_lifetime_us ?? Number.MAX_VALUE,
    cell: (site) => (site.mean_lifetime_us === null ? "–" : formatDuration(site.mean_lifetime_us)),
  },
];

function footRow(name: string, site: LifetimeSite) {
  return { name, ...Object.fromEntries(COLUMNS.map(({ id, cell }) => [id, cell(site)])) };
}

function FateLegend({ total }: Pick<Lifetimes, "total">) {
  const shares = formatShares(FATES.map(({ key }) => total[key]));
  return FATES.map(({ key, label, colour, hint }, index) => (
    <span key={key} class="fate-key" title={hint}>
      <Swatch colour={colour} /> {label} <b>{formatBytes(total[key])}</b> <span class="muted">{shares[index]}</span>
    </span>
  ));
}

function Sites({ sites, rest, total }: Lifetimes) {
  const { settings } = usePlace();
  const by = groupingOf(settings);
  return (
    <Table
      label="Lifetimes by site"
      columns={[nameColumn(by.label), ...COLUMNS]}
      rows={sites}
      keyOf={({ name }) => name}
      foot={[...(rest ? [footRow("All others", rest)] : []), footRow("Total", total)]}
      order={settings.order ?? "bytes"}
      onOrder={(order) => amend({ order })}
      selected={settings.row}
      onSelect={({ name }) => amend({ row: name })}
      onOpen={({ name }) => by.id === "function" && follow(linkToFunction(name))}
    />
  );
}

export function LifetimesView() {
  const { settings } = usePlace();
  const asked = useAnswer("lifetimes", {
    ...useSampleQuery(),
    by: unlessFirst(groupingOf(settings), SITE_GROUPINGS),
    sort: (["promoted", "never_collected"] as const).find((column) => column === settings.order),
  });
  const { answer } = asked;
  if (!answer) return <Answered asked={asked}>{() => null}</Answered>;
  if (answer.total.bytes === 0) return <NothingSelected />;
  return (
    <>
      <Panel
        title="Lifetimes"
        hint="Bytes by how long they lived. Click a bar to count only those."
        tools={<FateLegend total={answer.total} />}
      >
        <Answered asked={asked}>{(lifetimes) => <Histogram {...lifetimes} />}</Answered>
      </Panel>
      <Panel
        title="Promotion"
        hint="Promoted blocks cost the collector time. Those never collected may be a leak."
        tools={<GroupingChoice />}
        fills
      >
        <Answered asked={asked}>{(lifetimes) => <Sites {...lifetimes} />}</Answered>
      </Panel>
    </>
  );
}
