import { exported, useAnswer } from "../../api/client";
import { ProcessChoice } from "../../calls/FilterForm";
import { formatBytes, formatCounted } from "../../format/units";
import { useFile } from "../../state/file";
import { describeMoment, type Snapshot, snapshotFor } from "../../state/moments";
import { go, usePlace } from "../../state/navigation";
import { OneProcess } from "../../state/OneProcess";
import { oneOf, without } from "../../state/place";
import { Menu, Segments } from "../../ui/controls";
import { Empty } from "../../ui/layout";
import { isAboutMemory, type Tab } from "../tab";
import { WasteView } from "../waste/WasteView";
import { AccountView } from "./AccountView";
import { GroupsView } from "./GroupsView";
import { HoldersView, OwnersView } from "./HoldersView";
import { InspectorView } from "./inspector/InspectorView";
import { OutsideView } from "./OutsideView";
import { StacksView } from "./StacksView";
import { byOwner, isOutsideNotable } from "./tree";
import { WhyView } from "./WhyView";
import "./heap.css";

const VIEWS = [
  { id: "owners", label: "Owners", View: OwnersView },
  { id: "holders", label: "Dominators", View: HoldersView },
  { id: "table", label: "Table", View: GroupsView },
  { id: "inspect", label: "Inspector", View: InspectorView },
  { id: "why", label: "Who holds…?", View: WhyView },
  { id: "stacks", label: "Allocation stacks", View: StacksView },
  { id: "waste", label: "Waste", View: WasteView },
  { id: "outside", label: "Outside the heap", View: OutsideView },
  { id: "account", label: "Process memory", View: AccountView },
] as const;

const OF_ONE_VIEW = without([
  "node",
  "picked",
  "order",
  "row",
  "search",
  "holder",
  "tree",
  "owner",
  "under",
  "value",
  "offset",
]);

function SnapshotViews({ snapshot }: { snapshot: Snapshot }) {
  const { index, info } = useFile();
  const { settings } = usePlace();
  const view = oneOf(settings.view ?? (settings.picked ? "holders" : undefined), VIEWS);
  const query = { file: index, at: snapshot.moment, process: settings.process };
  const summarised = view.id === "holders" ? query : byOwner(query, settings);
  const {
    summary,
    total_outside_bytes = 0,
    outside_kinds,
  } = useAnswer("heap", { ...summarised, limit: 1 }).answer ?? {};
  const options = info.snapshots.map(({ moment, total_bytes }) => ({
    id: moment,
    label: `At ${describeMoment(info, moment)}: ${formatBytes(total_bytes)}`,
  }));
  return (
    <>
      <section class="panel" aria-label="Snapshot">
        <header>
          <Menu
            label="Snapshot"
            options={options}
            value={snapshot.moment}
            onChange={(moment) => go({ ...OF_ONE_VIEW, open: undefined, snapshot: moment })}
          />
          <ProcessChoice />
          <output aria-label="Selected">
            <b>{formatBytes(snapshot.total_bytes)}</b>{" "}
            <span class="muted">in exactly {formatCounted(snapshot.total_blocks, "block")}</span>
            {isOutsideNotable(snapshot.total_bytes, total_outside_bytes) && (
              <>
                {" "}
                <span class="muted">{outside_kinds?.some(({ estimated }) => estimated) ? "and about" : "and"}</span>{" "}
                <b>{formatBytes(total_outside_bytes)}</b> <span class="muted">outside the heap</span>
              </>
            )}
          </output>
          <div class="spacer heap-summary">
            {summary?.map((sentence) => (
              <p key={sentence}>{sentence}</p>
            ))}
          </div>
        </header>
      </section>
      <div>
        <Segments
          label="View"
          options={VIEWS.filter(({ id }) => !exported || id !== "inspect")}
          value={view.id}
          onChange={(id) => go({ ...OF_ONE_VIEW, open: undefined, view: id })}
        />
      </div>
      <view.View
        key={`${settings.process} ${snapshot.pid} ${snapshot.name} ${snapshot.time_us} ${settings.demote}`}
        query={query}
      />
    </>
  );
}

function Heap() {
  const { settings } = usePlace();
  const { info } = useFile();
  const snapshot = snapshotFor(info, settings.snapshot ?? settings.at);
  if (snapshot) return <SnapshotViews snapshot={snapshot} />;
  if (settings.process)
    return (
      <Empty title="This process has no heap snapshot">
        <ProcessChoice />
      </Empty>
    );
  if (!exported && info.processes.some(({ running }) => running))
    return (
      <Empty title="There is no heap snapshot yet">
        Only a snapshot tells who keeps a block alive. “Take a snapshot”, above, asks the program for one now.
      </Empty>
    );
  return (
    <Empty title="This file has no heap snapshot">
      Allocations tell who made a block; only a snapshot tells who keeps it alive. <code>holdfast run -- PROGRAM</code>{" "}
      takes one at the peak.
    </Empty>
  );
}

export const heap: Tab = {
  id: "heap",
  title: "Heap",
  question: "Who keeps it alive?",
  suits: isAboutMemory,
  View: () => (
    <OneProcess>
      <Heap />
    </OneProcess>
  ),
};
