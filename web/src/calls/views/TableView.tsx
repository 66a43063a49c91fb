import { useAnswer } from "../../api/client";
import type { SiteGrouping, Top, TopRow } from "../../api/types";
import { matchesSearch, searchPattern } from "../../format/names";
import { useFile } from "../../state/file";
import { amountOf, headingOfBands, type Measure, useMeasure } from "../../state/measure";
import { amend, follow, usePlace } from "../../state/navigation";
import { unlessFirst } from "../../state/place";
import { useSampleQuery } from "../../state/query";
import { countColumn, nameColumn, shareColumn } from "../../table/columns";
import { type Column, Table } from "../../table/Table";
import { Answered } from "../../ui/Answered";
import { CodeName, Panel } from "../../ui/layout";
import { Search } from "../CallFlame";
import { FunctionActions, SourceLink } from "../FunctionActions";
import { linkToFunction, linkToSource } from "../links";
import { NothingSelected } from "../NothingSelected";
import { GroupingChoice, groupingOf, measureColumn, originOfSite, SITE_GROUPINGS, siteFoot } from "../sites";

const MOST_ROWS = 2000;

function columnsOf(measure: Measure, top: Top, { id, label }: { id: SiteGrouping; label: string }): Column<TopRow>[] {
  const errorOf = (row: TopRow) => amountOf(measure, row, "error_");
  const samples = countColumn<TopRow>(
    "samples",
    "Samples",
    (row) => row.samples,
    "The samples from which Self is estimated",
  );
  const error: Column<TopRow> = {
    id: "error",
    title: "Error",
    hint: "The sampling error of Self, at 95% confidence",
    width: 92,
    numeric: true,
    cell: (row) => errorOf(row) > 0 && <span class="muted">± {measure.format(errorOf(row))}</span>,
  };
  return [
    nameColumn<TopRow>(label, id === "function" ? originOfSite : undefined),
    measureColumn(measure, "self", "Self"),
    ...(top.exact ? [] : [error]),
    shareColumn("share", (row) => row.samples, top.total_samples, 170),
    measureColumn(measure, "total", "Total", "inclusive_"),
    shareColumn("total-share", (row) => row.inclusive_samples ?? 0, top.total_samples, 170),
    ...(measure.key === "samples" || top.exact ? [] : [samples]),
  ];
}

function Sites({ top }: { top: Top }) {
  const { settings } = usePlace();
  const measure = useMeasure();
  const { info } = useFile();
  const by = groupingOf(settings);
  const rows = top.rows.filter(({ name }) => matchesSearch(name, settings.search ?? ""));
  const selected = rows.find(({ name }) => name === settings.row);
  function open({ name, file, line }: TopRow) {
    if (by.id === "function") follow(linkToFunction(name, {}, measure));
    else if (file) follow(linkToSource(file, line, measure));
  }
  return (
    <>
      <Table
        label="Sites"
        columns={columnsOf(measure, top, { ...by, label: measure.isCpu ? by.label : headingOfBands(info, by.label) })}
        rows={rows}
        keyOf={({ name }) => name}
        foot={siteFoot(measure, top, rows)}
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
  const { verb } = useMeasure();
  const asked = useAnswer("top", {
    ...useSampleQuery(),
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
      hint={`Self is what the code itself ${verb}. Total includes all that it calls.`}
      tools={tools}
      fills
    >
      <Answered asked={asked}>{(top) => (top.total_samples > 0 ? <Sites top={top} /> : <NothingSelected />)}</Answered>
    </Panel>
  );
}
