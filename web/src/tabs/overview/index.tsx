import { useFile } from "../../state/file";
import { Empty } from "../../ui/layout";
import type { Tab } from "../tab";
import { Findings } from "./Findings";
import { History } from "./History";
import { MomentTables } from "./MomentTables";
import "./overview.css";

function Overview() {
  const { info } = useFile();
  return (
    <>
      <Findings />
      {info.allocations && <History />}
      <MomentTables />
      {!info.allocations && info.snapshots.length === 0 && (
        <Empty title="This file has neither allocations nor snapshots">
          <code>holdfast run -- PROGRAM</code> records both.
        </Empty>
      )}
    </>
  );
}

export const overview: Tab = {
  id: "overview",
  title: "Overview",
  question: "How much memory was used, when, and for what?",
  View: Overview,
};
