import { CALL_VIEWS, ViewChoice } from "../../calls/views";
import { useFile } from "../../state/file";
import { usePlace } from "../../state/navigation";
import { oneOf } from "../../state/place";
import { Empty } from "../../ui/layout";
import { isAboutMemory, type Tab } from "../tab";
import { LifetimesView } from "./LifetimesView";
import { Selection } from "./Selection";
import "./allocations.css";

const VIEWS = [...CALL_VIEWS, { id: "lifetimes", label: "Lifetimes", View: LifetimesView }] as const;

function Allocations() {
  const view = oneOf(usePlace().settings.view, VIEWS);
  if (!useFile().info.allocations) {
    return (
      <Empty title="This file has no allocations">
        <code>holdfast run -- PROGRAM</code> records them, each with its call stack.
      </Empty>
    );
  }
  return (
    <>
      <Selection />
      <ViewChoice views={VIEWS} value={view.id} />
      <view.View />
    </>
  );
}

export const allocations: Tab = {
  id: "allocations",
  title: "Allocations",
  question: "Which code allocated it, and how long did it live?",
  suits: isAboutMemory,
  View: Allocations,
};
