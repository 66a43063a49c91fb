import { useAnswer } from "../../api/client";
import type { SiteGrouping, Top, TopRow } from "../../api/types";
import { Search } from "../../calls/CallFlame";
import { FunctionActions, SourceLink } from "../../calls/FunctionActions";
import { linkToFunction, linkToSource } from "../../calls/links";
import { NothingSelected } from "../../calls/NothingSelected";
import { GroupingChoice, groupingOf, originOfSite, SITE_GROUPINGS, siteFoot } from "../../calls/sites";
import { matchesSearch, searchPattern } from "../../format/names";
import { formatBytes } from "../../format/units";
import { amend, follow, usePlace } from "../../state/navigation";
import { unlessFirst } from "../../state/place";
import { useAllocationQuery } from "../../state/query";
import { bytesColumn, countColumn, nameColumn, shareColumn } from "../../table/columns";
import { type Column, Table } from "../../table/Table";
import { Answered } from "../../ui/Answered";
import { CodeName, Panel } from "../../ui/layout";

const MOST_ROWS = 2000;

function columnsOf(top: Top, { id, label }: { id: SiteGrouping; label: string }): Column<TopRow>[] {
  return [
    nameColumn<TopRow>(label, id === "function" ? originOfSite : undefined),
    bytesColumn("self", "Self", (row) => row.bytes, "Allocated by its own code. This column adds up to the total."),
    {
      id: "error",
      title: "Error",
      hint: "The sampling error of Self, at 95% confidence",
      width: 92,
      numeric: true,
      cell: ({ error_bytes }) => <span class="muted">{error_bytes ? `± ${formatBytes(error_bytes)}` : ""}</span>,
    },
    shareColumn("share", (row) => row.samples, top.total_samples, 170),
    bytesColumn("total", "Total", (row) => row.inclusive_bytes ?? 0, "Allocated by it and by all that it calls"),
    shareColumn("total-share", (row) => row.inclusive_samples ?? 0, top.total_samples, 170),
    countColumn("samples", "Samples", (row) => row.samples, "The samples from which Self is estimated"),
  ];
}

function Sites({ top }: { top: Top }) {
  const { settings } = usePlace();
  const by = groupingOf(settings);
  const rows = top.rows.filter(({ name }) => matchesSearch(name, settings.search ?? ""));
  const selected = rows.find(({ name }) => name === settings.row);
  function open({ name, file, line }: TopRow) {
    if (by.id === "function") follow(linkToFunction(name));
    else if (file) follow(linkToSource(file, line));
  }
  return (
    <>
      <Table
        label="Allocations"
        columns={columnsOf(top, by)}
        rows={rows}
        keyOf={({ name }) => name}
        foot={siteFoot(top, rows)}
        order={settings.order ?? "self"}
        onOrder={(order) => amend({ order })}
        selected={settings.row}
        onSelect={({ name }) => amend({ row: name })}
        onOpen={open}
      />
      <footer>
        {selected ? (
          <>
            <CodeName name={selected.name} />
            <span class="spacer" />
            {by.id === "function" ? (
              <FunctionActions {...selected} />
            ) : (
              <SourceLink file={selected.file} line={selected.line} />
            )}
          </>
        ) : (
          <span class="hint">Click a row to select it, and a heading to sort.</span>
        )}
      </footer>
    </>
  );
}

export function TableView() {
  const { settings } = usePlace();
  const asked = useAnswer("top", {
    ...useAllocationQuery(),
    by: unlessFirst(groupingOf(settings), SITE_GROUPINGS),
    sort: settings.order === "total" ? "inclusive" : undefined,
    search: searchPattern(settings.search),
    inclusive: 1,
    limit: MOST_ROWS,
  });
  const tools = (
    <>
      <GroupingChoice />
      <Search label="Find a name" />
    </>
  );
  return (
    <Panel
      title="Table"
      hint="Self is what the code itself allocates. Total includes all that it calls."
      tools={tools}
      fills
    >
      <Answered asked={asked}>{(top) => (top.total_samples > 0 ? <Sites top={top} /> : <NothingSelected />)}</Answered>
    </Panel>
  );
}
