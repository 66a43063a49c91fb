import { exported } from "../../api/client";
import { ProcessChoice } from "../../calls/FilterForm";
import { formatBytes } from "../../format/units";
import { useFile } from "../../state/file";
import { describeMoment, type Snapshot, snapshotFor } from "../../state/moments";
import { go, usePlace } from "../../state/navigation";
import { OneProcess } from "../../state/OneProcess";
import { Menu } from "../../ui/controls";
import { Empty, Panel } from "../../ui/layout";
import type { Tab } from "../tab";
import { Editor } from "./Editor";
import { EXAMPLES } from "./examples";
import { Reference } from "./Reference";
import { Result } from "./Result";
import "./query.css";

const NO_EXAMPLE = { id: "", label: "Examples…" };

function Workbench({ snapshot }: { snapshot: Snapshot }) {
  const { index, info } = useFile();
  const { sql, process } = usePlace().settings;
  const query = { file: index, at: snapshot.moment, process };
  const snapshots = info.snapshots.map(({ moment, total_bytes }) => ({
    id: moment,
    label: `At ${describeMoment(info, moment)}: ${formatBytes(total_bytes)}`,
  }));
  const tools = (
    <>
      <Menu
        label="Examples"
        options={[NO_EXAMPLE, ...EXAMPLES]}
        value={EXAMPLES.find((example) => example.sql === sql)?.id ?? NO_EXAMPLE.id}
        onChange={(id) => go({ sql: EXAMPLES.find((example) => example.id === id)?.sql ?? sql })}
      />
      <Menu
        label="Snapshot"
        options={snapshots}
        value={snapshot.moment}
        onChange={(moment) => go({ snapshot: moment })}
      />
      <ProcessChoice />
    </>
  );
  return (
    <div class="columns fills">
      <div class="rows">
        <Panel title="Query" hint="One SELECT statement of SQLite." tools={tools}>
          <Editor sql={sql ?? ""} onRun={(text) => go({ sql: text })} />
        </Panel>
        <Panel title="Result" hint="An id opens its block in the inspector." fills>
          {sql ? (
            <Result key={`${process} ${snapshot.moment}`} query={query} sql={sql} />
          ) : (
            <Empty title="No query has been run">Write one and press Ctrl+Enter, or choose an example.</Empty>
          )}
        </Panel>
      </div>
      <Reference query={query} />
    </div>
  );
}

function Query() {
  const { settings } = usePlace();
  const snapshot = snapshotFor(useFile().info, settings.snapshot ?? settings.at);
  if (snapshot) return <Workbench snapshot={snapshot} />;
  return (
    <Empty title="This process has no heap snapshot">
      <ProcessChoice />
    </Empty>
  );
}

export const query: Tab = {
  id: "query",
  title: "Query",
  question: "What else is in the heap?",
  suits: (info) => !exported && info.snapshots.length > 0,
  controls: [["Ctrl+Enter", "Run the query"]],
  View: () => (
    <OneProcess>
      <Query />
    </OneProcess>
  ),
};
