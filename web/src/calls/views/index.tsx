/* The views of sampled stacks. Each counts what `useSampleQuery` selects, in the measure of `useMeasure`. */
import { changeQuery } from "../../state/query";
import { type Option, Segments } from "../../ui/controls";
import { FlameView } from "./FlameView";
import { FunctionView } from "./FunctionView";
import { PathsView } from "./PathsView";
import { SourceView } from "./SourceView";
import { TableView } from "./TableView";
import "./views.css";

export const CALL_VIEWS = [
  { id: "flame", label: "Flame graph", View: FlameView },
  { id: "table", label: "Table", View: TableView },
  { id: "paths", label: "Hot paths", View: PathsView },
  { id: "function", label: "Callers and callees", View: FunctionView },
  { id: "source", label: "Source", View: SourceView },
] as const;

export function ViewChoice({ views, value }: { views: readonly Option[]; value: string }) {
  return (
    <div>
      <Segments
        label="View"
        options={views}
        value={value}
        onChange={(id) => changeQuery({ view: id, order: undefined, row: undefined })}
      />
    </div>
  );
}
