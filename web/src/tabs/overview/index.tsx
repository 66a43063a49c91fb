import { useFile } from "../../state/file";
import { liveMemoryOf } from "../../state/moments";
import { hasMoreThanTimeline, type Tab } from "../tab";
import { Findings } from "./Findings";
import { CpuHistory, History } from "./History";
import { CpuTable, MomentTables } from "./MomentTables";
import { ProcessHistory } from "./ProcessHistory";
import "./overview.css";

function Overview() {
  const { info } = useFile();
  return (
    <>
      <Findings />
      {liveMemoryOf(info) ? <History /> : Boolean(info.cpu?.duration_us) && <CpuHistory />}
      <MomentTables />
      <ProcessHistory />
      {info.cpu && <CpuTable />}
    </>
  );
}

export const overview: Tab = {
  id: "overview",
  title: "Overview",
  question: "What was used, when, and for what?",
  suits: hasMoreThanTimeline,
  View: Overview,
};
