import { SelectionPanel } from "../../calls/SelectionPanel";
import { CALL_VIEWS, ViewChoice } from "../../calls/views";
import { ChosenMemory, MemoryChoice, useIsNative } from "../../state/ChosenMemory";
import { useFile } from "../../state/file";
import { MeasureContext, memoryMeasure } from "../../state/measure";
import { hasAllocatingCode } from "../../state/moments";
import { usePlace } from "../../state/navigation";
import { OneProcess } from "../../state/OneProcess";
import { oneOf } from "../../state/place";
import { Empty } from "../../ui/layout";
import { isAboutMemory, type Tab } from "../tab";
import { LifetimesView } from "./LifetimesView";
import { CensusSelection, Selection } from "./Selection";
import "./allocations.css";

const VIEWS = [...CALL_VIEWS, { id: "lifetimes", label: "Lifetimes", View: LifetimesView }] as const;

function Allocations() {
  const { info } = useFile();
  const isNative = useIsNative();
  const views = info.allocations && !isNative ? VIEWS : CALL_VIEWS;
  const view = oneOf(usePlace().settings.view, views);
  if (!hasAllocatingCode(info)) {
    return (
      <Empty title="This file has no allocations">
        <code>holdfast run -- PROGRAM</code> records them, each with its call stack.
        <MemoryChoice />
      </Empty>
    );
  }
  return (
    <MeasureContext.Provider value={memoryMeasure(info)}>
      {info.allocations && <Selection />}
      {info.census && <CensusSelection />}
      {info.allocated && <SelectionPanel before={<span>All that was allocated</span>} />}
      <ViewChoice views={views} value={view.id} />
      <view.View />
    </MeasureContext.Provider>
  );
}

export const allocations: Tab = {
  id: "allocations",
  title: "Allocations",
  question: "Which code allocated it, and how long did it live?",
  suits: (info) => isAboutMemory(info) || hasAllocatingCode(info) || info.native !== undefined,
  View: () => (
    <OneProcess>
      <ChosenMemory>
        <Allocations />
      </ChosenMemory>
    </OneProcess>
  ),
};
