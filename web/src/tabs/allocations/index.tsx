import { useFile } from "../../state/file";
import { usePlace } from "../../state/navigation";
import { oneOf } from "../../state/place";
import { changeQuery } from "../../state/query";
import { Segments } from "../../ui/controls";
import { Empty } from "../../ui/layout";
import type { Tab } from "../tab";
import { FlameView } from "./FlameView";
import { FunctionView } from "./FunctionView";
import { LifetimesView } from "./LifetimesView";
import { PathsView } from "./PathsView";
import { Selection } from "./Selection";
import { SourceView } from "./SourceView";
import { TableView } from "./TableView";
import "./allocations.css";

const VIEWS = [
  { id: "flame", label: "Flame graph", View: FlameView },
  { id: "table", label: "Table", View: TableView },
  { id: "paths", label: "Hot paths", View: PathsView },
  { id: "function", label: "Callers and callees", View: FunctionView },
  { id: "lifetimes", label: "Lifetimes", View: LifetimesView },
  { id: "source", label: "Source", View: SourceView },
] as const;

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
      <div>
        <Segments
          label="View"
          options={VIEWS}
          value={view.id}
          onChange={(id) => changeQuery({ view: id, order: undefined, row: undefined })}
        />
      </div>
      <view.View />
    </>
  );
}

export const allocations: Tab = {
  id: "allocations",
  title: "Allocations",
  question: "Which code allocated it, and how long did it live?",
  View: Allocations,
};
